"""Real packages, built once for all the tests here.

CNTK_ENV_TEST_STATE names a folder that keeps them between runs. Without it the run starts cold.
"""

import os
import shutil
import zipfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from support import (
    NEWEST,
    ROOT,
    TOOL,
    compile_library,
    hiding,
    needs_root,
    run,
    scratch_variables,
    tool,
)

from cntk_env import catalog
from cntk_env.system import files

KEPT_STATE = os.environ.get("CNTK_ENV_TEST_STATE")


class Site:
    """A machine with the channel built on it. Its environments must not be changed: copy them."""

    def __init__(self, folder, shared):
        """The folder is this worker's own. The state folder is shared with the other workers."""
        self.folder, self.state = folder, Path(KEPT_STATE or shared / "state")
        self.variables = scratch_variables(folder)
        self.variables |= {"CNTK_ENV_HOME": self.state, "MAMBA_ROOT_PREFIX": folder / "mamba"}
        self.channel = (self.state / "channel").as_uri()
        self.build, self._stack = cache(self._build), cache(self._make_stack)

        # The README's first command makes the state folder. test_a_month.py goes on from there.
        self.first_user = scratch_variables(shared / "first user") | {"CNTK_ENV_HOME": self.state}
        self.first_output = shared / "first output"
        with files.lock(shared / "first lock", "Waiting for the other worker"):
            if not self.first_output.exists():
                shutil.rmtree(self.state / "envs", ignore_errors=True)  # of an earlier run
                self.first_output.write_text(tool("create", env=self.first_user).stdout)

        self.tools = shared / "tools"
        self.micromamba = self.tools / "bin/micromamba"
        with files.lock(shared / "tools lock", "Waiting for the other worker"):
            if not self.micromamba.exists():
                conda = [self.state / "toolchain/bin/conda", "create", "-yq", "-p", self.tools]
                cache_of_its_own = {"CONDA_PKGS_DIRS": shared / "pkgs of the tools"}
                run(
                    *conda,
                    "mamba",
                    "micromamba",
                    "powershell",
                    env=self.variables | cache_of_its_own,
                )

    def _build(self, *flags):
        """It gives way to the other worker, whose first activations have only seconds."""
        return run("nice", TOOL, "channel", "build", *flags, env=self.variables)

    def install(self, prefix, *specs, action="create", **options):
        channels = ["--override-channels", "-c", self.channel, "-c", "conda-forge"]
        command = [self.micromamba, action, "-y", "-p", prefix, *channels, *specs]
        return run(*command, env=self.variables, **options)

    def stack(self, python="3.6", device="cpu", release="2.7"):
        """Each is made once, whether or not the caller spells the defaults out."""
        return self._stack(python, device, release)

    def _make_stack(self, python, device, release):
        if (python, release) == ("3.6", "2.7"):
            self.build()
        else:
            self.build("--python", python, f"--{device}", "--cntk", release)
        prefix = self.folder / f"{release}-{python}-{device}"
        self.install(prefix, f"python={python}", f"cntk-{device}-stack={release}")
        return prefix

    def newest(self):
        return self.stack(NEWEST)

    def as_microsofts(self, release="2.7"):
        """The variables with which stack(release=...) imports Microsoft's own wheel instead."""
        prefix, folder = self.stack(release=release), self.folder / f"wheel-{release}"
        if not folder.exists():
            file = catalog.load().releases[release].wheels["linux-64"]["3.6"].file
            with zipfile.ZipFile(self.state / "sources" / file) as wheel:
                # No system has the codecs of its OpenCV any more.
                wheel.extractall(folder, [x for x in wheel.namelist() if "libopencv" not in x])
        libraries = f"{folder}/cntk/libs:{prefix}/lib/cntk/deps:{prefix}/lib"
        return {"PATH": "/usr/bin:/bin", "PYTHONPATH": folder, "LD_LIBRARY_PATH": libraries}


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    folder = tmp_path_factory.mktemp("site")
    yield Site(folder, folder.parent if worker_id == "master" else folder.parent.parent)
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def noting_options(site):
    """With these variables, the judges in programs/operations note each option that they give."""
    return {"OPTIONS_GIVEN": site.folder / "options given"}


@pytest.fixture(scope="session")
def no_sleep(site):
    """CNTK tries a bad file five times, a second apart. These variables spare the tests that."""
    source = "int sleep() { return 0; }"
    return {"LD_PRELOAD": compile_library(site.folder / "no_sleep.so", source)}


@pytest.fixture(scope="session")
def with_keras(site):
    @cache
    def install(python="3.6"):
        site.stack(python)
        prefix = site.folder / f"keras-{python}"
        site.install(prefix, f"python={python}", "cntk-cpu-stack=2.7", "cntk-keras")
        return prefix

    return install


@pytest.fixture(scope="session")
def conda(site):
    """A conda such as users have, with our plugin."""
    site.build()
    site.install(site.folder / "conda", "conda", "conda-cntk", "python=3.12")
    return site.folder / "conda/bin/conda"


@pytest.fixture(scope="session")
def from_yml(site, conda):
    """Makes the environment of one of envs/, as a user with a HOME of their own."""
    variables = site.variables | scratch_variables(site.folder / "yml user")
    variables["CNTK_ENV_HOME"] = site.state

    @cache
    def create(tag):
        if tag != "py36":
            site.build("--python", f"{tag[2]}.{tag[3:]}", "--gpu")
        tool("channel", "register", env=variables)
        yml = ROOT / f"envs/conda-linux-cntk-{tag}-environment.yml"
        run(conda, "env", "create", "-f", yml, "-p", site.folder / tag, env=variables)
        return site.folder / tag

    return create


@pytest.fixture(scope="session")
def full(from_yml):
    return from_yml("py36")


@pytest.fixture(scope="session")
def trixie(site):
    needs_root("run debootstrap")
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
    return [*hiding("/usr/lib", "wsl"), "--bind", tmp_path / "wsl", "/usr/lib/wsl"]


@pytest.fixture
def lacking(site, tmp_path, user, request):
    """The variables of a user whose channel lacks one quick package."""
    site.build()
    state = tmp_path / "state"
    state.mkdir()
    # It borrows the site's toolchain and cache, so nothing else may build meanwhile.
    held = ExitStack()
    held.enter_context(files.lock(site.state / "lock", "Waiting for the other worker"))
    request.addfinalizer(held.close)
    run("cp", "-al", site.state / "channel", site.state / "cntk-env.json", state)
    for index in [*state.glob("channel/**/*.json"), *state.glob("channel/*/.cache/*")]:
        copy = shutil.copy(index, tmp_path / "copy")  # some are changed in place
        Path(copy).replace(index)
    for shared in ("toolchain", "pkgs"):
        (state / shared).symlink_to(site.state / shared)
    for package in state.glob("channel/noarch/cntk-activate-*"):
        package.unlink()
    return user | {"CNTK_ENV_HOME": state}


@pytest.fixture(autouse=True)
def _free_the_disk(tmp_path):
    yield
    shutil.rmtree(tmp_path, ignore_errors=True)
