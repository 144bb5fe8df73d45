"""The file in which conda and mamba list every environment of the user's."""

from pathlib import Path

from cntk_env.system import files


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
