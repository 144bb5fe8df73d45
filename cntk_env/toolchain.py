"""A private environment with conda, conda-build and pip, so that the user's base stays as it is."""

import importlib.util
import os
import shutil
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from cntk_env import clients, files, host, process
from cntk_env.catalog import PACKAGE
from cntk_env.errors import CntkEnvError
from cntk_env.home import Home
from cntk_env.progress import step

# The workers call these programs' Python interfaces, so each is held to one minor version.
SPECS = ["python=3.12", "conda=26.7", "conda-build=26.3", "py-rattler=0.26", "pip=26"]
SPECS += ["virtualenv>=21.14", "conda-pack"]
WORKERS = PACKAGE / "workers"


def exclusive(home: Home) -> AbstractContextManager[None]:
    """Guards the toolchain, its package cache, the sources and the channel."""
    return files.lock(home.claim() / "lock", "Waiting for another cntk-env to finish ...")


def ensure(home: Home) -> None:
    """Leaves the toolchain whole, whatever became of the last run. The caller holds the lock."""
    if host.WINDOWS:
        raise CntkEnvError("found no conda, mamba or micromamba; put one of them on PATH")
    # conda writes this record last, yet would take a folder without it for a whole package.
    for folder in (home / "pkgs").glob("*-*-*"):
        if folder.is_dir() and not (folder / "info/repodata_record.json").exists():
            shutil.rmtree(folder)

    prefix = home / "toolchain"
    stamp = prefix / "conda-meta/cntk-env-toolchain"
    if stamp.exists() and files.read_json(stamp) == SPECS:
        return
    if prefix.exists():
        shutil.rmtree(prefix)
    clients.prepare_prefix(prefix)
    log = home.new_log("toolchain")
    with step("Installing conda-build"):
        if client := clients.users_client(home):
            client.unlisted().install(
                prefix, SPECS, log, options=["--no-pyc"] if client.name == "micromamba" else []
            )
        else:
            _bootstrap(home, log)
    settings = {
        "channels": ["conda-forge"],
        "envs_dirs": [str(home / "envs")],
        "pkgs_dirs": [str(home / "pkgs")],
    }
    files.write_json(prefix / ".condarc", settings)
    files.write_json(stamp, SPECS)


def _bootstrap(home: Home, log: Path) -> None:
    if not importlib.util.find_spec("rattler"):
        raise CntkEnvError("found no conda, mamba or micromamba; put one of them on PATH")
    cache = home / "work" / "bootstrap"
    paths = [Path(sys.executable), WORKERS / "bootstrap.py", home / "toolchain", cache]
    try:
        process.run_logged([*paths, *SPECS], log, "install conda", os.environ)
    finally:
        shutil.rmtree(cache, ignore_errors=True)


def client(home: Home) -> clients.Client:
    """The user's client, or else the embedded conda. The caller holds the lock."""
    if found := clients.users_client(home):
        return found
    ensure(home)
    return clients.embedded_client(home)


def run(home: Home, arguments: process.Command, log: Path, what: str) -> None:
    """Runs the toolchain's Python, out of reach of whatever environment is active."""
    bin_folder = home / "toolchain" / "bin"
    env = clients.child_environment(
        PATH=os.pathsep.join([str(bin_folder), os.environ.get("PATH", os.defpath)]),
        PYTHONNOUSERSITE="1",
        CONDA_PKGS_DIRS=str(home / "pkgs"),
        CONDA_LOCAL_REPODATA_TTL="3600",
        CONDA_REGISTER_ENVS="false",
    )
    for name in list(env):
        if name.startswith(("CONDA_PREFIX", "CONDA_SHLVL", "CONDA_DEFAULT_ENV", "CONDA_EXE")):
            del env[name]
    process.run_logged([bin_folder / "python", *arguments], log, what, env)
