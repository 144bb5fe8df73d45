"""Finds environments: by name, by being active, or all of them."""

import os
from collections.abc import Iterator
from pathlib import Path

from cntk_env import clients, files, host, kernels
from cntk_env.environment import Environment, is_environment
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.home import Home


def _registry() -> Path:
    """Where conda and mamba list every environment of the user's."""
    return Path.home() / ".conda/environments.txt"


def _registered() -> list[str]:
    path = _registry()
    return path.read_text("utf-8", "surrogateescape").splitlines() if path.exists() else []


def set_registered(prefix: Path, listed: bool) -> None:
    lines = _registered()
    if (str(prefix) in lines) != listed:
        lines = [line for line in lines if line != str(prefix)] + [str(prefix)] * listed
        files.write_atomically(_registry(), "".join(line + "\n" for line in lines))


def _envs_folders(home: Home) -> list[Path]:
    client = clients.users_client(home)
    return [*(client.envs_folders() if client else []), home / "envs"]


def _require_name(name: str) -> None:
    if name in ("", ".", "..", "base", "root") or any(c in name for c in "/ :#" + os.sep):
        raise UsageError(f"{name!r} cannot be an environment's name; give a folder with -p")


def place_for(home: Home, name: str) -> Path:
    """Where the client would put a new environment of this name."""
    _require_name(name)
    folders = _envs_folders(home)
    if len(folders) > 1:
        folders.pop()  # the user's client does not look in ours
    for folder in folders:
        if (folder / name).exists():
            return folder / name
    for folder in folders:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if os.access(nearest, os.W_OK):
            return folder / name
    raise CntkEnvError(f"cannot write to {folders[0]}; give another folder with -p")


def everything(home: Home) -> list[Environment]:
    """Those that hold CNTK."""
    prefixes = {Path(line) for line in _registered() if line}
    prefixes.update(kernel.prefix for kernel in kernels.installed())  # the virtual environments
    for folder in _envs_folders(home):
        prefixes.update(folder.glob("*"))
    found = (Environment(prefix) for prefix in sorted(prefixes) if is_environment(prefix))
    return [environment for environment in found if environment.release]


def _named(home: Home, name: str) -> Iterator[Path]:
    _require_name(name)
    known = [Path(line) for line in _registered() if Path(line).parts[-2:] == ("envs", name)]
    if len(known) == 1:
        yield known[0]  # spares starting conda, which takes a second
    yield from (folder / name for folder in _envs_folders(home))


def active() -> Path | None:
    value = os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX")
    found = [Path(text) for text in value if text]
    return next((p for p in found if Environment(p).release), found[-1] if found else None)


def _implied(home: Home) -> Path:
    """The active one; but if that has no CNTK, the one we came with, or the only one there is."""
    current = active()
    for prefix in (current, host.own_prefix()):
        if prefix and Environment(prefix).release:
            return prefix
    others = everything(home)
    if len(others) == 1:
        return others[0].prefix
    if current:
        return current
    raise UsageError("no environment is active; activate one, or name it with -n or -p")


def find(name: str | None, prefix: Path | None) -> Environment:
    home = Home.locate()
    if name is not None:
        prefix = next(filter(is_environment, _named(home, name)), None)
        if prefix is None:
            raise CntkEnvError(f"there is no environment named {name}; see `cntk-env list`")
    prefix = Path(os.path.abspath((prefix or _implied(home)).expanduser()))
    if not is_environment(prefix):
        why = "has no conda-meta, pyvenv.cfg or site-packages" if prefix.exists() else "is missing"
        raise CntkEnvError(f"{prefix} is not an environment: it {why}")
    return Environment(prefix)


def find_cntk(name: str | None, prefix: Path | None) -> Environment:
    environment = find(name, prefix)
    if not environment.release:
        raise CntkEnvError(
            f"{environment.prefix} has no CNTK; `cntk-env create` makes one that has"
        )
    return environment
