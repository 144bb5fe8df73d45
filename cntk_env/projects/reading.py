"""Reads what a project's file asks for."""

import re
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from cntk_env.errors import CntkEnvError
from cntk_env.state import toolchain
from cntk_env.state.home import Home
from cntk_env.system import files

LARGEST = 1 << 20
CNTK_WHEEL = re.compile(r"(?i)(?:^|[\\/ @])(cntk(?:[_-]gpu)?)-(\d[^-]*)-(?:cp|py)(\d)(\d*)-.*\.whl")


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


def no_cntk(path: Path) -> CntkEnvError:
    return CntkEnvError(
        f"{path} names no CNTK, so nothing was made. Add a line such as cntk==2.7 to it"
    )


def ask_worker(home: Home, worker: str, job: dict[str, Any], what: str, pip_lines: str = "") -> Any:
    with home.locked() as locked, tempfile.TemporaryDirectory(dir=home / "work") as name:
        toolchain.ensure(locked)
        job_file, listing = Path(name, "job.json"), Path(name, "pip.txt")
        listing.write_text(pip_lines, "utf-8")
        files.write_json(job_file, {"pip": str(listing)} | job)
        toolchain.run(locked, [toolchain.WORKERS / worker, job_file], home.new_log("from"), what)
        answer = files.read_json(job_file)
    if "error" in answer:
        raise CntkEnvError(f"could not {what}, so nothing was made: {answer['error']}")
    return answer


def _from_yml(project: Project) -> tuple[list[str], list[str]]:
    """Returns its conda specs and its lines for pip."""
    try:
        # This loader keeps 3.10 from becoming 3.1, and passes over Microsoft's !!python/tuple.
        document = YAML(typ="base").load(project.path)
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
        raise CntkEnvError(f"{project.path} is not valid YAML: {error}") from None
    except (AttributeError, KeyError, TypeError):
        raise CntkEnvError(
            f"{project.path} is no conda environment file: it needs a list of `dependencies`"
        ) from None


def _beside(folder: Path, line: str) -> str:
    """pip reads a yml's lines from another folder, so what they include gets its whole path."""
    found = re.fullmatch(r"(-[rc]|--requirement|--constraint)[ =]*(?:file:)?(?!\w+://)(.+)", line)
    return f"{found[1]} {(folder / found[2]).as_uri()}" if found else line


def pip_wish(path: Path, text: str, kind: str) -> Wish:
    if wheel := CNTK_WHEEL.search(text):
        return Wish(text, kind, wheel[1], "==" + wheel[2])
    try:
        requirement = Requirement(text)
        return Wish(text, kind, requirement.name, str(requirement.specifier))
    except InvalidRequirement:
        if kind == "editable" or re.search(r"[/\\]|^\.", text):
            return Wish(text, kind)
        raise CntkEnvError(f"{path} has {text!r}, which is no requirement") from None


def read(home: Home, given: Path) -> Project:
    project = Project(path := given.absolute())
    if not path.is_file() or path.stat().st_size > LARGEST:
        raise CntkEnvError(f"{given} is not a file of at most {LARGEST >> 20} MiB")
    # This spares installing the parsers. UTF-16 has a zero beside each of these letters.
    if not re.search(rb"(?i)cntk|(?<![a-z0-9])--?r", path.read_bytes().replace(b"\0", b"")):
        raise no_cntk(given)
    job: dict[str, Any] = {"folder": str(path.parent), "conda": [], "pip": str(path)}
    lines: list[str] = []
    if path.suffix.lower() in (".yml", ".yaml"):
        job["conda"], lines = _from_yml(project)
        del job["pip"]
    listing = "".join(_beside(path.parent, line) + "\n" for line in lines)
    answer = ask_worker(home, "read_project.py", job, f"read {given}", listing)
    project.wishes = [Wish(kind="conda", **spec) for spec in answer["conda"]]
    project.wishes += [
        replace(pip_wish(given, line["text"], line["kind"]), hashes=tuple(line["hashes"]))
        for line in answer["pip"]
    ]
    project.pip_options = answer["options"]
    return project
