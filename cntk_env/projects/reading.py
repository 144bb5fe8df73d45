"""Reads what a project's files ask for."""

import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from packaging.markers import InvalidMarker, Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from cntk_env.errors import CntkEnvError
from cntk_env.projects import dating, well_known
from cntk_env.projects.folder import Survey, survey
from cntk_env.state import toolchain
from cntk_env.state.home import Home
from cntk_env.system import files
from cntk_env.system.progress import step

LARGEST = 1 << 20
CNTK_WHEEL = re.compile(r"(?i)(?:^|[\\/ @])(cntk(?:[_-]gpu)?)-(\d[^-]*)-(?:cp|py)(\d)(\d*)-.*\.whl")
WINDOWS_WHEEL = re.compile(r"(?:.*[\\/])?(\w[\w.]*)-(\d[\d.]*)[^-]*-.*-win\w+\.whl")


@dataclass(frozen=True)
class Wish:
    """One line of a project. A path or an address may have no name."""

    text: str
    kind: str  # conda; or for pip: plain, editable or constraint
    name: str = ""
    version: str = ""  # in the installer's own words
    build: str = ""
    channel: str = ""  # conda's, where the line itself names one
    hashes: tuple[str, ...] = ()  # pip's, each as ALGORITHM:DIGEST
    is_guessed: bool = False  # from an import

    @property
    def is_named(self) -> bool:
        """Tells whether pip looks for it in an index."""
        return bool(self.name) and not re.search(r"[@/\\]|\.whl", self.text.partition(";")[0])

    def applies_to(self, python: str) -> bool:
        """Evaluates the line's marker, for that Python on this system."""
        facts = {"python_version": python, "python_full_version": f"{python}.9"}
        try:
            return Marker(self.text.partition(";")[2]).evaluate(facts)
        except InvalidMarker:  # it has none
            return True

    @property
    def line(self) -> str:
        """Writes it for pip."""
        hashes = "".join(f" --hash={each}" for each in self.hashes)
        return "-e " * (self.kind == "editable") + self.text + hashes

    @property
    def key(self) -> str:
        return canonicalize_name(self.name)


@dataclass
class Project:
    path: Path
    name: str | None = None
    wishes: list[Wish] = field(default_factory=list)
    pip_options: list[str] = field(default_factory=list)
    channels: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    survey: Survey = field(default_factory=Survey)  # empty for a single file
    notes: list[str] = field(default_factory=list)
    day: date = field(default_factory=date.today)
    source_of_day: str = "today"

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent


def no_cntk(project: Project) -> CntkEnvError:
    text = f"{project.path} names no CNTK, so nothing was made. If it needs one, add --cntk 2.7"
    return CntkEnvError("\n  ".join([text, *project.survey.notes]))


def ask_worker(home: Home, worker: str, job: dict[str, Any], what: str, pip_lines: str = "") -> Any:
    with home.locked() as locked, tempfile.TemporaryDirectory(dir=home / "work") as name:
        toolchain.ensure(locked)
        job_file, listing = Path(name, "job.json"), Path(name, "pip.txt")
        listing.write_text(pip_lines, "utf-8")
        files.write_json(job_file, {"pip": str(listing)} | job)
        with step(f"Working to {what}"):
            toolchain.run(
                locked, [toolchain.WORKERS / worker, job_file], home.new_log("from"), what
            )
        answer = files.read_json(job_file)
    if "error" in answer:
        raise CntkEnvError(f"could not {what}: {answer['error']}")
    return answer


def _from_yml(project: Project, path: Path) -> tuple[list[str], list[str]]:
    """Returns its conda specs and its lines for pip."""
    try:
        # This loader keeps 3.10 from becoming 3.1, and passes over Microsoft's !!python/tuple.
        document = YAML(typ="base").load(path)
        project.name = str(document.get("name") or "") or None
        project.channels = [
            each for each in document.get("channels") or [] if isinstance(each, str)
        ]
        project.variables = {k: "" + v for k, v in (document.get("variables") or {}).items()}
        entries = document["dependencies"]
        conda = [entry for entry in entries if isinstance(entry, str)]
        pip = [line for entry in entries if isinstance(entry, dict) for line in entry["pip"] or []]
        return conda, [line.strip() for line in pip]
    except (YAMLError, RecursionError) as error:
        raise CntkEnvError(f"{path} is not valid YAML: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise CntkEnvError(
            f"{path} is no conda environment file: it needs a list of `dependencies`"
        ) from None


def _beside(folder: Path, line: str) -> str:
    """pip reads a yml's lines from another folder, so what they include gets its whole path."""
    found = re.fullmatch(r"(-[rc]|--requirement|--constraint)[ =]*(?:file:)?(?!\w+://)(.+)", line)
    if not found:
        return line
    name = re.sub(r"\s+#.*", "", found[2]).strip("\"'")
    return f"{found[1]} {(folder / name).as_uri()}"


def pip_wish(path: Path, text: str, kind: str) -> Wish:
    if wheel := CNTK_WHEEL.search(text):
        return Wish(text, kind, wheel[1], "==" + wheel[2])
    if wheel := WINDOWS_WHEEL.fullmatch(text):
        return Wish(text, kind, wheel[1], "==" + wheel[2])
    try:
        requirement = Requirement(text)
        return Wish(text, kind, requirement.name, str(requirement.specifier))
    except InvalidRequirement:
        if kind == "editable" or re.search(r"[/\\]|^\.", text):
            return Wish(text, kind)
        raise CntkEnvError(f"{path} has {text!r}, which is no requirement") from None


def _add_file(home: Home, project: Project, path: Path) -> None:
    """What an earlier file has named stays as it is."""
    if not path.is_file() or path.stat().st_size > LARGEST:
        raise CntkEnvError(f"{path} is no folder, and no file of at most {LARGEST >> 20} MiB")
    job: dict[str, Any] = {"folder": str(path.parent), "conda": [], "pip": str(path)}
    lines: list[str] = []
    if path.suffix.lower() in (".yml", ".yaml"):
        job["conda"], lines = _from_yml(project, path)
        del job["pip"]
    listing = "".join(_beside(path.parent, line) + "\n" for line in lines)
    answer = ask_worker(home, "read_project.py", job, f"read {path}", listing)
    wishes = [Wish(kind="conda", **spec) for spec in answer["conda"]]
    for line in answer["pip"]:
        try:
            wish = pip_wish(path, line["text"], line["kind"])
            wishes.append(replace(wish, hashes=tuple(line["hashes"])))
        except CntkEnvError as error:
            project.notes.append(str(error))
    _add(project, wishes)
    project.pip_options += answer["options"]


def _add(project: Project, wishes: list[Wish]) -> None:
    def package(wish: Wish) -> str:
        """Several packages supply the same module."""
        name = canonicalize_name(well_known.successor_of(wish.name) or wish.name)
        return re.sub(r"-(gpu|base|(contrib-)?python(-headless)?)$", "", name) or wish.text

    named = {package(wish) for wish in project.wishes if wish.kind != "constraint"}
    project.wishes += [wish for wish in wishes if package(wish) not in named]


def _add_folder(home: Home, project: Project) -> None:
    found = project.survey = survey(project.path)
    for path in found.lists:
        try:
            _add_file(home, project, path)
        except CntkEnvError as error:
            project.notes.append(f"passed over {path.name}: {error}")
    for line in found.declared:
        with suppress(CntkEnvError):
            _add(project, [pip_wish(project.path / "setup.py", line, "plain")])
    roots = found.code.roots | well_known.companions_of(map(str, found.code.needed))
    names = sorted({*filter(None, map(well_known.package_of, roots)), *({"cntk"} & roots)})
    _add(project, [Wish(name, "plain", name, is_guessed=True) for name in names])
    if found.last_change:
        project.day = date.fromtimestamp(found.last_change)
        project.source_of_day = "the last change of its scripts"


def _may_name_cntk(path: Path) -> bool:
    """This spares installing the parsers. UTF-16 has a zero beside each of these letters."""
    if not path.is_file() or path.stat().st_size > LARGEST:
        return True
    return bool(re.search(rb"(?i)cntk|(?<![a-z0-9])--?r", path.read_bytes().replace(b"\0", b"")))


def read(home: Home, given: Path, day: date | None = None, has_release: bool = False) -> Project:
    project = Project(given.absolute())
    if given.is_dir():
        _add_folder(home, project)
    elif has_release or _may_name_cntk(given):
        _add_file(home, project, project.path)
    else:
        raise no_cntk(project)
    if day:
        project.day, project.source_of_day = day, "--as-of"
    elif committed := dating.last_commit(project.folder):
        project.day, project.source_of_day = committed, "its last commit"
    return project
