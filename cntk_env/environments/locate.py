"""Finds environments: by name, by being active, or all of them."""

import os
from collections.abc import Iterator
from pathlib import Path

from cntk_env import catalog, environments
from cntk_env.environments import jupyter, registry
from cntk_env.environments.base import Environment, is_copy, is_environment
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.state import clients
from cntk_env.state.home import Home
from cntk_env.system import files, host


def _envs_folders(home: Home) -> list[Path]:
    client = clients.users_client(home)
    return [*(client.envs_folders() if client else []), home / "envs"]


def is_name(name: str) -> bool:
    return name not in ("", ".", "..", "base", "root") and not set(name) & set("/ :#" + os.sep)


def _require_name(name: str) -> None:
    if not is_name(name):
        raise UsageError(f"{name!r} cannot be an environment's name; give a folder with -p")


def place_for(home: Home, name: str) -> Path:
    """Says where the client would put a new environment of this name."""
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
    """Lists the environments that hold CNTK."""
    prefixes = {*registry.registered(), *registry.venvs(home)}
    prefixes.update(kernel.prefix for kernel in jupyter.installed())
    for folder in _envs_folders(home):
        prefixes.update(folder.glob("*"))
    found = (environments.at(prefix) for prefix in sorted(prefixes) if is_environment(prefix))
    return [each for each in found if each.release and not is_copy(each.prefix)]


def _named(home: Home, name: str) -> Iterator[Path]:
    _require_name(name)
    known = [prefix for prefix in registry.registered() if prefix.parts[-2:] == ("envs", name)]
    if len(known) == 1:
        yield known[0]  # spares starting conda, which takes a second
    yield from (folder / name for folder in _envs_folders(home))


def _all_active() -> list[Path]:
    """A virtual environment and a conda one can both be active. The later is first on PATH."""
    found = [Path(os.environ[n]) for n in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(n)]
    path = [Path(entry) for entry in os.get_exec_path()]
    folders = {prefix: host.python_in(prefix).parent for prefix in found}
    return sorted(found, key=lambda prefix: [*path, folders[prefix]].index(folders[prefix]))


def active() -> Path | None:
    return next(iter(_all_active()), None)


def _implied(home: Home) -> Path:
    """Picks the active environment; if that has no CNTK, the tool's own, or the only one."""
    current = active()
    for prefix in (*_all_active(), catalog.OWN_PREFIX):
        if environments.at(prefix).release:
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
    prefix = files.absolute(prefix or _implied(home))
    if not is_environment(prefix):
        why = "has no conda-meta, pyvenv.cfg or site-packages" if prefix.exists() else "is missing"
        raise CntkEnvError(f"{prefix} is not an environment: it {why}")
    return environments.at(prefix)


def find_cntk(name: str | None, prefix: Path | None) -> Environment:
    environment = find(name, prefix)
    if not environment.release:
        raise CntkEnvError(
            f"{environment.prefix} has no CNTK; `cntk-env create` makes one that has"
        )
    return environment
