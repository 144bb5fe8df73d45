"""A private environment with conda, conda-build and pip, so that the user's base stays as it is."""

import importlib.util
import os
import re
import sys
from pathlib import Path

from cntk_env import catalog
from cntk_env.errors import CntkEnvError
from cntk_env.state import clients
from cntk_env.state.home import LockedHome
from cntk_env.system import WIN_64, files, host, process, trees
from cntk_env.system.progress import step
from cntk_env.system.protocol import Command

WORKERS = catalog.PACKAGE / "workers"
# Every variable of conda's, but for those that set mirrors, proxies and certificates.
USERS_SETTING = re.compile("CONDA_(?!CHANNEL_ALIAS|SSL_|CLIENT_SSL_|REMOTE_|OFFLINE|OVERRIDE_CUDA)")
# On Windows, conda's solver otherwise finds no package if the cache's path is not ASCII.
IN_UTF_8 = 'import locale; locale.setlocale(locale.LC_CTYPE, ".UTF-8")\n'
NO_CLIENT = "found no conda, mamba or micromamba; put one of them on PATH"


def ensure(home: LockedHome) -> None:
    """Leaves the toolchain whole, whatever became of the last run."""
    # conda writes this record last, yet would take a folder without it for a whole package.
    for folder in (home / "pkgs").glob("*-*-*"):
        if folder.is_dir() and not (folder / "info/repodata_record.json").exists():
            trees.delete(folder)

    prefix, specs = home / "toolchain", catalog.pins(f"toolchain for {host.PLATFORM}")
    stamp = prefix / "conda-meta/cntk-env-toolchain"
    if stamp.exists() and files.read_json(stamp) == specs:
        (cache,) = catalog.read_yaml(prefix / ".condarc")["pkgs_dirs"][-1:]
        if Path(cache).resolve() == (home / "pkgs").resolve():  # else the state folder has moved
            return
    if prefix.exists():
        trees.delete(prefix)
    clients.prepare_prefix(prefix)
    log = home.new_log("toolchain")
    with step("Installing conda-build"):
        if client := clients.users_client(home):
            options = ["--no-pyc"] if client.name == "micromamba" else []
            client.unlisted().install(prefix, specs, log, options=options)
        else:
            _bootstrap(home, specs, log)
        if host.PLATFORM == WIN_64:
            (prefix / "Lib/site-packages/utf-8.pth").write_text(IN_UTF_8)
            _add_conda_build(home, log)
    folders = {"envs_dirs": [str(home / "envs")], "pkgs_dirs": [str(home / "pkgs")]}
    files.write_json(prefix / ".condarc", {"channels": ["conda-forge"], **folders})
    files.write_json(stamp, specs)


def _bootstrap(home: LockedHome, specs: list[str], log: Path) -> None:
    if not importlib.util.find_spec("rattler"):
        raise CntkEnvError(NO_CLIENT)
    cache = home / "work" / "bootstrap"
    paths = [Path(sys.executable), WORKERS / "bootstrap.py", home / "toolchain", cache]
    try:
        process.run_logged([*paths, *specs], log, "install conda", os.environ)
    finally:
        trees.delete(cache)


def _add_conda_build(home: LockedHome, log: Path) -> None:
    """conda-forge's package for Windows would bring MSYS2, LIEF and more, which no recipe uses."""
    pip = ["-m", "pip", "install", "--no-deps", "--only-binary", ":all:", "--no-cache-dir"]
    run(home, [*pip, *catalog.pins("toolchain from PyPI")], log, "install py-rattler")
    source = catalog.load().sources["conda_build"]
    worker: list[str | Path] = [WORKERS / "add_package.py", source.file, source.sha256]
    run(home, [*worker, home / "work"], log, "install conda-build")


def client(home: LockedHome) -> clients.Client:
    """Returns the user's client, or else the embedded conda."""
    if found := clients.users_client(home):
        return found
    ensure(home)
    return clients.embedded_client(home)


def run(home: LockedHome, arguments: Command, log: Path, what: str) -> None:
    """Runs the toolchain's Python, out of reach of whatever environment is active."""
    folders = [str(home / "toolchain" / folder) for folder in host.PROGRAM_FOLDERS]
    inherited = clients.child_environment(PYTHONNOUSERSITE="1", PYTHONUTF8="1")
    env = {name: value for name, value in inherited.items() if not USERS_SETTING.match(name)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile all of conda
    env["PATH"] = os.pathsep.join([*folders, os.environ.get("PATH", os.defpath)])
    env["CONDA_PKGS_DIRS"] = str(home / "pkgs")
    env |= {"CONDA_LOCAL_REPODATA_TTL": "3600", "CONDA_REGISTER_ENVS": "false"}
    process.run_logged([home.toolchain_python, *arguments], log, what, env)
