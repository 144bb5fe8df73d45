"""Where environments are listed: conda's in the file that conda keeps, virtual ones in ours."""

import os
from pathlib import Path

from cntk_env.state.home import Home, LockedHome
from cntk_env.system import files

FORMAT = 1


def _file() -> Path:
    return Path.home() / ".conda/environments.txt"


def registered() -> list[Path]:
    text = _file().read_text("utf-8", "surrogateescape") if _file().exists() else ""
    return [Path(line) for line in text.splitlines() if line]


def set_registered(prefix: Path, listed: bool) -> None:
    known = registered()
    if (prefix in known) != listed:
        known = [*known, prefix] if listed else [other for other in known if other != prefix]
        files.write_atomically(_file(), "".join(f"{each}\n" for each in known))


def venvs(home: Home) -> list[Path]:
    path = home / "venvs.json"
    listed = files.read_versioned(path, FORMAT)["prefixes"] if path.exists() else []
    return [Path(prefix) for prefix in listed if os.path.exists(prefix)]


def add_venv(home: LockedHome, prefix: Path) -> None:
    prefixes = sorted(map(str, {*venvs(home), prefix}))
    files.write_json(home / "venvs.json", {"format": FORMAT, "prefixes": prefixes})
