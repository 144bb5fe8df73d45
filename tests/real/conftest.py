"""Real packages, built once for all the tests here.

CNTK_ENV_TEST_STATE names a folder that keeps them between runs. Without it the run starts cold.
"""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest
from support import run, scratch_variables, tool

KEPT_STATE = os.environ.get("CNTK_ENV_TEST_STATE")


class Site:
    """A machine with the channel built on it. Its environments must not be changed: copy them."""

    def __init__(self, folder):
        self.folder = folder
        self.variables = scratch_variables(folder)
        self.state = Path(KEPT_STATE or folder / "state")
        self.variables |= {"CNTK_ENV_HOME": self.state, "MAMBA_ROOT_PREFIX": folder / "mamba"}
        self.channel = (self.state / "channel").as_uri()
        self.build, self.stack = cache(self._build), cache(self._stack)
        self.first_run = tool("create", "-p", folder / "first", env=self.variables)

        self.tools = folder / "tools"
        conda = [self.state / "toolchain/bin/conda", "create", "-yq", "-p", self.tools]
        run(*conda, "micromamba", "powershell", env=self.variables)
        self.micromamba = self.tools / "bin/micromamba"

    def _build(self, *flags):
        return tool("channel", "build", *flags, env=self.variables)

    def install(self, prefix, *specs, action="create", **options):
        channels = ["--override-channels", "-c", self.channel, "-c", "conda-forge"]
        command = [self.micromamba, action, "-y", "-p", prefix, *channels, *specs]
        return run(*command, env=self.variables, **options)

    def _stack(self, python="3.6", device="cpu", release="2.7"):
        if release == "2.7" and python in ("3.6", "3.5", "2.7"):
            self.build("--python", "3.6", "3.5", "2.7")
        else:
            self.build("--python", python, f"--{device}", "--cntk", release)
        prefix = self.folder / f"{release}-{python}-{device}"
        self.install(prefix, f"python={python}", f"cntk-{device}-stack={release}")
        return prefix


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    yield Site(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def conda(site):
    """A conda such as users have, with our plugin."""
    site.stack()
    site.install(site.folder / "conda", "conda", "conda-cntk", "python=3.12")
    return site.folder / "conda/bin/conda"


@pytest.fixture(scope="session")
def full(site):
    site.stack()
    tool("create", "--cpu", "--full", "--no-kernel", "-p", site.folder / "full", env=site.variables)
    return site.folder / "full"


@pytest.fixture(scope="session")
def trixie(site):
    run("debootstrap", "--variant=minbase", "trixie", site.folder / "trixie", env=site.variables)
    return site.folder / "trixie"


@pytest.fixture
def builder(site, user):
    """The variables of a new user who shares the site's channel, and has micromamba."""
    shared = ("CNTK_ENV_HOME", "MAMBA_ROOT_PREFIX")
    return user | {name: site.variables[name] for name in shared} | {"MAMBA_EXE": site.micromamba}


@pytest.fixture
def copy(site, tmp_path):
    """Copies an environment, by hard links. Change its files with support.write."""

    def make(original=None, name="env"):
        run("cp", "-al", original or site.stack(), tmp_path / name)
        return tmp_path / name

    return make


@pytest.fixture
def as_wsl(tmp_path):
    """bwrap's options that put tmp_path/wsl where WSL2 has its driver."""
    point = Path("/usr/lib/wsl")
    is_ours = not point.exists()
    point.mkdir(exist_ok=True)
    yield ["--bind", tmp_path / "wsl", point]
    if is_ours:
        point.rmdir()


@pytest.fixture(autouse=True)
def _free_the_disk(tmp_path):
    yield
    shutil.rmtree(tmp_path, ignore_errors=True)
