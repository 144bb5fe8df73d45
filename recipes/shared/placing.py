"""For the recipes' Python scripts, which run in the folder of their sources, on either system."""

import os
import shutil
from pathlib import Path

PREFIX, RECIPE = Path(os.environ["PREFIX"]), Path(os.environ["RECIPE_DIR"])
IS_FOR_WINDOWS = os.environ["target_platform"] == "win-64"  # noqa: SIM112
LIBRARY = PREFIX / "Library" if IS_FOR_WINDOWS else PREFIX
DEPENDENCIES = LIBRARY / "lib/cntk/deps"
NOTICES = PREFIX / "share/licenses" / os.environ["PKG_NAME"]


def site_packages(python: str) -> Path:
    return PREFIX / ("Lib" if IS_FOR_WINDOWS else f"lib/python{python}") / "site-packages"


def place(folder: Path, *patterns: str | Path) -> None:
    """Copies files and folders into that one. Each pattern must find some; a path is no pattern."""
    folder.mkdir(parents=True, exist_ok=True)
    for pattern in patterns:
        found = [pattern] if isinstance(pattern, Path) else sorted(Path().glob(pattern))
        if not found:
            raise FileNotFoundError(f"the sources have no {pattern}")
        for path in found:
            if path.is_dir():
                shutil.copytree(path, folder / path.name, dirs_exist_ok=True)
            else:
                shutil.copy(path, folder)


def write(path: Path, text: str, line_end: str = "\n") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline=line_end)


def zig() -> Path:
    """Gives the program in a source whose folder is called zig."""
    program = Path("zig/ziglang", "zig.exe" if os.name == "nt" else "zig").absolute()
    program.chmod(0o755)
    return program
