"""An environment's link to a clone of CNTK. The activation hook's add-paths.sh reads it too."""

import os
from pathlib import Path

from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError
from cntk_env.system import files

FORMAT = "format 1"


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


def link(environment: Environment, clone: Path) -> Path:
    if not (environment.prefix / "libexec/cntk/add-paths.sh").exists():
        raise CntkEnvError(f"{environment.prefix} has no cntk-activate, whose hooks apply the link")
    clone = files.absolute(clone)
    bindings = clone if clone.parts[-2:] == ("bindings", "python") else clone / "bindings/python"
    if not (bindings / "cntk/__init__.py").is_file():
        raise CntkEnvError(f"{clone} is not a clone of CNTK: it has no bindings/python/cntk")
    if set(str(bindings)) & set(":;\n"):
        raise CntkEnvError(f"{clone} has a colon, semicolon or newline, which no search path can")
    files.write_atomically(_file(environment), f"{FORMAT}\n{bindings}\n")
    return bindings


def unlink(environment: Environment) -> bool:
    existed = _file(environment).exists()
    _file(environment).unlink(missing_ok=True)
    return existed
