"""Which system the tool runs on, and where an environment keeps its programs there."""

import sys
from pathlib import Path

from cntk_env.errors import CntkEnvError

LINUX_64, WIN_64 = "linux-64", "win-64"  # conda's names
WINDOWS = sys.platform == "win32"
PLATFORM = WIN_64 if WINDOWS else LINUX_64


def require_linux(what: str, advice: str = "") -> None:
    if WINDOWS:
        raise CntkEnvError(f"{what} needs Linux or WSL2" + (f". {advice}" if advice else ""))


def python_in(prefix: Path) -> Path:
    if not WINDOWS:
        return prefix / "bin/python"
    return prefix / ("Scripts/python.exe" if (prefix / "pyvenv.cfg").exists() else "python.exe")


def tool_in(prefix: Path) -> Path:
    return prefix / ("Scripts/cntk-env.exe" if WINDOWS else "bin/cntk-env")


def unix_root(prefix: Path) -> Path:
    """What has bin and lib in it. On Windows, the prefix's own Lib is Python's."""
    return prefix / "Library" if WINDOWS else prefix


def program_folders(prefix: Path) -> list[Path]:
    """What activation puts first on PATH."""
    windows = (".", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts")
    return [prefix / folder for folder in (*(windows if WINDOWS else ()), "bin")]


def own_prefix() -> Path:
    """The environment that the cntk-env package is in, if that is what runs."""
    return Path(sys.prefix).resolve().joinpath(*[".."] * (3 if WINDOWS else 2)).resolve()
