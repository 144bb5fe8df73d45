"""An environment's link to a clone of CNTK. The activation hook's add-paths.sh reads it too.

The clone's `cntk` program is linked into the environment's bin. Hooks that change PATH would leak
into the next environment that conda activates.
"""

import os
from pathlib import Path

from cntk_env.environments.base import PROGRAM, TO_THE_LINKED_PROGRAM, Environment
from cntk_env.errors import CntkEnvError
from cntk_env.system import files

FORMAT = "format 1"
# CNTK is built in the folder where configure ran, as in the clone or its build/cpu/release.
PROGRAMS = ("bin/cntk", "*/bin/cntk", "build/*/bin/cntk", "build/*/*/bin/cntk")


def _file(environment: Environment) -> Path:
    return environment.prefix / "etc/cntk/source-link"


def read(environment: Environment) -> Path | None:
    """Returns the linked clone's bindings/python."""
    path = _file(environment)
    if not path.exists():
        return None
    lines = os.fsdecode(path.read_bytes()).split("\n")
    if lines[0] != FORMAT or len(lines) < 3:
        raise CntkEnvError(f"{path} is not in a format that this cntk-env knows")
    return Path(lines[1])


def _pointer(environment: Environment) -> Path:
    return environment.prefix / TO_THE_LINKED_PROGRAM.removeprefix("../")


def read_program(environment: Environment) -> Path | None:
    pointer = _pointer(environment)
    return pointer.readlink() if environment.has_linked_program and pointer.is_symlink() else None


def extensions(folder: Path) -> list[Path]:
    """Finds CNTK's compiled module in a clone's bindings, or in a site-packages."""
    return [*folder.glob("_cntk_py*.so"), *folder.glob("cntk/_cntk_py*.so")]


def _latest_program(folder: Path) -> Path | None:
    found = (path for pattern in PROGRAMS for path in folder.glob(pattern) if path.is_file())
    return max(found, key=lambda path: path.stat().st_mtime, default=None)


def link(environment: Environment, clone: Path, build: Path | None = None) -> None:
    """A clone that has the program and no Python package leaves the environment's own in place."""
    if not (environment.prefix / "libexec/cntk/add-paths.sh").exists():
        raise CntkEnvError(f"{environment.prefix} has no cntk-activate, whose hooks apply the link")
    clone = files.absolute(clone)
    clone = clone.parents[1] if clone.parts[-2:] == ("bindings", "python") else clone
    bindings = clone / "bindings/python"
    if not (bindings / "cntk/__init__.py").is_file():
        raise CntkEnvError(f"{clone} is not a clone of CNTK: it has no bindings/python/cntk")
    if set(str(bindings)) & set(":;\n"):
        raise CntkEnvError(f"{clone} has a colon, semicolon or newline, which no search path can")
    program, place = _latest_program(files.absolute(build or clone)), environment.prefix / PROGRAM
    if build and not program:
        raise CntkEnvError(f"{build} has no bin/cntk; name the folder in which configure ran")
    if program and os.path.lexists(place) and not environment.has_linked_program:
        raise CntkEnvError(
            f"{place} exists, and was left as it is; move it away to link the clone's"
        )

    unlink(environment)
    if extensions(bindings) or not program:
        files.write_atomically(_file(environment), f"{FORMAT}\n{bindings}\n")
    if program:
        _pointer(environment).parent.mkdir(parents=True, exist_ok=True)
        _pointer(environment).symlink_to(program)
        place.symlink_to(TO_THE_LINKED_PROGRAM)


def unlink(environment: Environment) -> bool:
    ours = [environment.prefix / PROGRAM] if environment.has_linked_program else []
    ours += filter(os.path.lexists, [_pointer(environment), _file(environment)])
    for path in ours:
        path.unlink()
    return bool(ours)
