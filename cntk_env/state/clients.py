"""The conda client that creates environments: the user's, or else the toolchain's own."""

import json
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.state.home import Home
from cntk_env.system import host, process
from cntk_env.system.protocol import Command

# They would lead the Python of conda or pip astray.
FOREIGN_VARIABLES = ("PYTHONPATH", "PYTHONHOME")


def child_environment(**settings: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in FOREIGN_VARIABLES}
    if not os.path.exists(os.path.expanduser(inherited.get("CONDARC", "."))):
        del inherited["CONDARC"]  # conda passes over it, and mamba fails
    # We name the CUDA that we want, and asking the driver for __cuda loads one that may hang.
    return inherited | {"CONDA_OVERRIDE_CUDA": "", "CNTK_ENV_SKIP_CHECK": "1"} | settings


@dataclass(frozen=True)
class Client:
    name: str
    command: tuple[str | Path, ...]
    settings: Mapping[str, str] = field(default_factory=dict)
    embedded: bool = False

    def unlisted(self) -> "Client":
        """Returns a client for our own environments, which `conda env list` should not show."""
        return replace(self, settings={**self.settings, "CONDA_REGISTER_ENVS": "false"})

    def install(
        self,
        prefix: Path,
        specs: Sequence[str],
        log: Path,
        channels: Sequence[str] = (),
        options: Sequence[str] = (),
    ) -> None:
        """Installs into a prefix that has a conda-meta/history, from our channels alone."""
        sources = [word for channel in (*channels, "conda-forge") for word in ("-c", channel)]
        arguments = ["install", "-y", "-p", str(prefix), "--no-pin", "--override-channels"]
        arguments += [*sources, *options]
        # conda would first solve against current_repodata.json, which has no old package.
        settings = {"CONDA_REPODATA_FNS": "repodata.json", "CONDA_SUBDIR": host.PLATFORM}
        settings |= {**self.settings, **host.CLIENT_SETTINGS}
        what, env = f"install into {prefix} with {self.name}", child_environment(**settings)
        process.run_logged([*self.command, *arguments, *specs], log, what, env)

    def install_exactly(self, prefix: Path, urls: Sequence[str], log: Path) -> None:
        """Links these very builds, and changes no other package."""
        # A file that was changed in place is a hard link, and so is changed in the cache too.
        with tempfile.TemporaryDirectory(dir=log.parent.parent) as cache:
            listing = Path(cache, "explicit.txt")
            listing.write_text("\n".join(["@EXPLICIT", *urls, ""]), "utf-8")
            command = [*self.command, "install", "-y", "-p", prefix, "--copy", "--file", listing]
            env = child_environment(
                **{**self.settings, **host.CLIENT_SETTINGS, "CONDA_PKGS_DIRS": cache}
            )
            process.run_logged(command, log, f"restore packages in {prefix} with {self.name}", env)

    def ask(self, *arguments: str) -> Any:
        env = child_environment(**self.settings)
        outcome = process.probe([*self.command, *arguments, "--json"], 120, env)
        if outcome.status != 0:
            raise CntkEnvError(f"`{host.quote(self.name, *arguments)}` {outcome.failure}")
        return json.loads(outcome.stdout)

    def envs_folders(self) -> list[Path]:
        """Asks the client where it keeps named environments, in the order that it looks."""
        info = self.ask("info")
        folders = info.get("envs_dirs") or info.get("envs directories")
        return [Path(folder) for folder in folders or [info["base environment"] + "/envs"]]

    def cache_folders(self) -> list[Path]:
        info = self.ask("info")
        return [Path(folder) for folder in info.get("pkgs_dirs") or info["package cache"]]


def users_client(home: Home) -> Client | None:
    """Finds the client that the user's shell is set up for, or else the first on PATH."""
    configured = [os.environ.get(variable) for variable in ("CONDA_EXE", "MAMBA_EXE")]
    # Not conda.bat: cmd would read the arguments as its own language.
    names = [name + host.PROGRAM_SUFFIX for name in ("conda", "mamba", "micromamba")]
    for candidate in (*configured, *names):
        program = candidate and shutil.which(candidate)
        if program and not Path(program).is_relative_to(home / "toolchain"):
            return Client(Path(program).name.removesuffix(".exe"), (program,))
    return None


def embedded_client(home: Home) -> Client:
    command = (home.toolchain_python, "-X", "utf8", "-s", "-m", "conda")
    return Client("conda", command, {"CONDA_PKGS_DIRS": str(home / "pkgs")}, embedded=True)


def prepare_prefix(prefix: Path) -> None:
    """Makes a folder an empty environment."""
    (prefix / "conda-meta").mkdir(parents=True, exist_ok=True)
    (prefix / "conda-meta/history").touch()


def run_pip(
    home: Home,
    prefix: Path,
    arguments: Sequence[str],
    program: Command = ("-m", "pip"),
    cwd: Path | None = None,
) -> None:
    """Runs an environment's own pip."""
    command = [host.python_in(prefix), "-s", *program, *arguments]
    env = child_environment(PIP_USER="0", PIP_REQUIRE_VIRTUALENV="0")
    process.run_logged(command, home.claim().new_log("pip"), f"run pip in {prefix}", env, cwd)
