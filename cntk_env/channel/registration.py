"""Registering the channel: its name in .condarc, and the dependencies that the name promises."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cntk_env.channel import condarc, dependencies
from cntk_env.errors import CntkEnvError
from cntk_env.state import clients
from cntk_env.state.home import LockedHome
from cntk_env.system.progress import say


@dataclass(frozen=True)
class Entry:
    name: str
    file: Path
    folder: Path
    holds_conda_forge: bool  # an older form, which `renew` replaces


def entries() -> list[Entry]:
    """Finds what `channel register` has written. A file that conda cannot read holds nothing."""
    found = []
    for path in condarc.locations():
        with suppress(CntkEnvError, OSError):
            file = condarc.Condarc(path)
            folders = {name: folder for name in file.names if (folder := file.folder_of(name))}
            found += [Entry(n, path, f, "conda-forge" in file.names[n]) for n, f in folders.items()]
    return found


def register(home: LockedHome, name: str) -> Path:
    channel = home / "channel"
    if not (channel / "cntk-env.json").exists():
        raise CntkEnvError(f"there is no channel at {channel}; run `cntk-env channel build`")
    dependencies.gather(home)
    path = condarc.register(name, channel)
    if client := clients.users_client(home):
        show = "--show" if client.name == "conda" else "list"
        if name not in (client.ask("config", show, condarc.KEY) or {}).get(condarc.KEY, {}):
            condarc.unregister(name, channel)
            raise CntkEnvError(f"{client.name} does not take {name} from {path}; see CONDARC")
    return path


def renew(home: LockedHome) -> None:
    """After a build, a registered channel gets its new dependencies, and today's form of entry."""
    for entry in entries():
        if entry.folder == home / "channel":
            dependencies.gather(home)
            if entry.holds_conda_forge and os.access(entry.file, os.W_OK):
                say(f"Renewed {entry.name} in {condarc.register(entry.name, entry.folder)}")
