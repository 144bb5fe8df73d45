"""Looks over a project's folder: its lists of packages, its code, and what we do not serve."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cntk_env.catalog.other_languages import BRAINSCRIPT, DOTNET
from cntk_env.errors import CntkEnvError
from cntk_env.projects import imports
from cntk_env.projects.imports import Code
from cntk_env.projects.well_known import package_of

MOST_SOURCES, MOST_FOLDERS, LARGEST_SOURCE = 5000, 100_000, 50 << 20
NO_SOURCE = f"it is not a file of at most {LARGEST_SOURCE >> 20} MiB"
NOT_THE_PROJECTS = ("node_modules", "site-packages", "__pycache__")
REQUIREMENTS = re.compile(r"(?i)(?!.*(dev|doc|test|lint)).*requirements.*\.txt")
ENVIRONMENT = re.compile(r"(?i).*(env|conda).*\.ya?ml")
COMPILED = re.compile(r".*\.(pyd|(cp|cpython-)\d+\w*([-\w]*)\.so)")
NOT_SERVED = {
    r".*\.(cntk|bs)": f"is BrainScript. {BRAINSCRIPT}",
    r".*\.(cs|fs|vb)proj": f"is a .NET project. {DOTNET}",
}


@dataclass
class Survey:
    lists: list[Path] = field(default_factory=list)  # requirements files, after at most one yml
    declared: list[str] = field(default_factory=list)  # setup.py's requirements
    code: Code = field(default_factory=Code)  # with only the imports of third parties
    compiled: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    last_change: float = 0


def _files(root: Path) -> Iterator[Path]:
    """Passes over hidden folders and environments, and follows no link to a folder."""
    for count, (name, folders, names) in enumerate(os.walk(root)):
        if count > MOST_FOLDERS:
            raise CntkEnvError(f"{root} has over {MOST_FOLDERS:,} folders; name one project's")
        if "pyvenv.cfg" in names or "conda-meta" in folders:
            folders.clear()
            continue
        folders[:] = sorted(x for x in folders if x[0] != "." and x not in NOT_THE_PROJECTS)
        yield from (Path(name, file) for file in sorted(names) if file[0] != ".")


def _nearest(paths: list[Path]) -> list[Path]:
    """Keeps those nearest to the top. Plain names come before those for a GPU or for Windows."""
    top = [path for path in paths if len(path.parts) == min(len(each.parts) for each in paths)]
    return sorted(top, key=lambda x: (bool(re.search("(?i)gpu|win|mac", x.name)), len(x.name)))


def _declared(setup: Path) -> list[str]:
    """Reads `install_requires` where it is a plain list, or the name of one."""
    with suppress(SyntaxError, ValueError, TypeError, OSError, RecursionError):
        nodes = list(ast.walk(ast.parse(setup.read_bytes())))
        named = {ast.unparse(x.targets[0]): x.value for x in nodes if isinstance(x, ast.Assign)}
        for node in nodes:
            if isinstance(node, ast.keyword) and node.arg == "install_requires":
                listed = ast.literal_eval(named.get(ast.unparse(node.value), node.value))
                return listed.split("\n") if isinstance(listed, str) else [*map(str, listed)]
    return []


def _is_environment(path: Path) -> bool:
    is_named_so = bool(ENVIRONMENT.fullmatch(path.name)) and path.is_file()
    return is_named_so and b"dependencies" in path.read_bytes().replace(b"\0", b"")


def _read_code(root: Path, sources: list[Path], found: Survey) -> None:
    of_cntk = []
    for path in sources:
        try:
            if not path.is_file() or path.stat().st_size > LARGEST_SOURCE:
                raise ValueError(NO_SOURCE)
            code = imports.read(path)
        except (OSError, ValueError) as error:
            found.notes.append(f"did not read {path.relative_to(root)}: {error}")
            continue
        found.last_change = max(found.last_change, path.stat().st_mtime)
        found.code.add(code)
        of_cntk += [code.is_python_2] * ("cntk" in code.roots)
    found.code.is_python_2 = 3 * sum(of_cntk) > len(of_cntk)  # not every script shows it


def _own_modules(root: Path, modules: list[Path]) -> set[str]:
    """A script may put any folder on its path. One that is named after a library is not it."""
    names = {part.partition(".")[0] for path in modules for part in path.relative_to(root).parts}
    packages = {path.parent.name for path in modules if path.name == "__init__.py"}
    return {x for x in names if not package_of(x) or x in packages} - {"cntk", "keras"}


def _sources_among(root: Path, paths: Iterable[Path]) -> list[Path]:
    sources = [path for path in paths if path.suffix.lower() in (".py", ".ipynb")]
    if len(sources) > MOST_SOURCES:
        raise CntkEnvError(f"{root} has over {MOST_SOURCES:,} scripts; name one project's folder")
    return sources


def own_sources(root: Path) -> tuple[list[Path], list[str]]:
    """Lists the scripts and notebooks that may be changed, and says why the others may not."""
    own, notes = [], []
    for path in _sources_among(root, _files(root)):
        if path.is_symlink() and path.resolve().is_relative_to(root.resolve()):
            continue  # it is listed under its own name
        if path.is_symlink():
            notes.append(
                f"{path.relative_to(root)}: it leads out of the folder, and was left alone"
            )
        elif not path.is_file() or path.stat().st_size > LARGEST_SOURCE:
            notes.append(f"{path.relative_to(root)}: {NO_SOURCE}, and was left alone")
        else:
            own.append(path)
    return own, notes


def survey(root: Path) -> Survey:
    found, kinds = Survey(), re.compile(r".*\.(py|ipynb|pyx|pyd|so|txt|ya?ml|cntk|bs|\w\wproj)")
    paths = [path for path in _files(root) if kinds.fullmatch(path.name.lower())]
    sources = _sources_among(root, paths)
    found.lists = _nearest([path for path in paths if _is_environment(path)])[:1]
    found.lists += _nearest([path for path in paths if REQUIREMENTS.fullmatch(path.name)])
    found.declared = [line.strip() for line in _declared(root / "setup.py") if line.strip()]
    _read_code(root, [path for path in sources if path.name != "setup.py"], found)

    modules = [path for path in paths if path.suffix in (".py", ".pyx", ".pyd", ".so")]
    known = _own_modules(root, modules) | sys.stdlib_module_names
    found.code.needed = {each for each in found.code.needed if each.root not in known}
    found.code.optional = {each for each in found.code.optional if each.root not in known}
    found.compiled = [path.relative_to(root) for path in paths if COMPILED.fullmatch(path.name)]
    for pattern, text in NOT_SERVED.items():
        examples = [path for path in paths if re.fullmatch(pattern, path.name)]
        found.notes += [f"{path.relative_to(root)} {text}" for path in examples[:1]]
    return found


def foreign_modules(compiled: list[Path], python: str) -> list[str]:
    """Names each compiled module that has no build for this Python on this system."""
    digits = python.replace(".", "")
    ours = re.compile(
        rf"\.cp{digits}-win_amd64" if os.name == "nt" else rf"\.cpython-{digits}m?[-.]"
    )
    served = {path.name.partition(".")[0] for path in compiled if ours.search(path.name)}
    others = {path.name.partition(".")[0]: path for path in compiled}
    return [
        f"{path} is compiled for another Python or system; build it again from its source, "
        "often with `python setup.py build_ext --inplace`"
        for name, path in others.items()
        if name not in served
    ]
