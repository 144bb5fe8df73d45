"""recipes/catalog.yaml: the releases, Pythons and platforms that exist."""

import os
import platform
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

from packaging.version import Version

from cntk_env.catalog.records import Catalog, PythonEntry, convert
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.system import LINUX_64, WIN_64, host

PACKAGE = Path(__file__).parent.parent
# The environment that the tool came with, if it runs on the private Python of its conda package.
OWN_PREFIX = Path(sys.prefix, os.path.relpath(".", host.TOOL_PREFIX)).resolve()
# What packages are built from. A clone has these at its top, pip installs them inside the package,
# and an environment has them from the package cntk-env-recipes.
INPUT_NAMES = ("conda_build_config.yaml", "recipes", "runtime")
_PLACES = (PACKAGE / "inputs", PACKAGE.parent, OWN_PREFIX / "share/cntk")
INPUTS = next((x for x in _PLACES if (x / "recipes/catalog.yaml").exists()), _PLACES[-1])
RECIPES = INPUTS / "recipes"
DEVICES = ("cpu", "gpu")


def read_yaml(path: Path) -> Any:
    return parse_yaml(path.read_text("utf-8"))


def parse_yaml(text: str) -> Any:
    from ruamel.yaml import YAML

    return YAML(typ="safe").load(text)


@cache
def document() -> Any:
    """The catalog as the recipes see it. Python code calls load()."""
    return read_yaml(RECIPES / "catalog.yaml")


@cache
def load() -> Catalog:
    return cast(Catalog, convert(Catalog, document(), "catalog.yaml"))


def pins(purpose: str) -> list[str]:
    """Lists the exact versions of one list of recipes/pins.yaml."""
    return list(read_yaml(RECIPES / "pins.yaml")[purpose])


@dataclass(frozen=True)
class Release:
    """What a CNTK release asks of a GPU and its driver, with one CUDA and on this system."""

    name: str
    cuda: str
    minimum_driver: str
    oldest_capability: str
    native_capability: str
    is_packaged: bool = True

    @property
    def is_bridged(self) -> bool:
        return self.cuda != load().releases[self.name].cuda


def cudas(release: str, platform: str = host.PLATFORM) -> list[str]:
    """Names the CUDAs that a release can use: its own, and then those of the bridge."""
    entry = load().releases[release]
    return [entry.cuda, *(entry.bridges if platform == LINUX_64 else ())]


def release_with(name: str, cuda: str = "") -> Release:
    """With no CUDA named, it is the release's own."""
    entry = load().releases[name]
    used = load().cudas[cuda or entry.cuda]
    needs = used.drivers[host.PLATFORM], used.oldest_capability, used.native_capability
    return Release(name, cuda or entry.cuda, *needs, host.PLATFORM in entry.wheels)


def releases() -> dict[str, Release]:
    """Returns them by name, newest first."""
    return {name: release_with(name) for name in load().releases}


def nearest_release(name: str | None, cuda: str = "") -> Release:
    """A hand-made environment may hold a CNTK that is none of ours."""
    known, wanted = list(load().releases), Version(name or default("release"))
    return release_with(next((n for n in known if Version(n) <= wanted), known[-1]), cuda)


def default(what: str) -> str:
    return load().defaults[what]


def supports(release: str, python: str, platform: str = host.PLATFORM) -> bool:
    entry = load().pythons.get(python)
    if entry is None or release not in (entry.releases or load().releases):
        return False
    return platform == LINUX_64 or python in load().releases[release].wheels.get(platform, ())


def require_known(what: str, value: str, known: Iterable[str]) -> None:
    if value not in known:
        raise UsageError(f"{what} {value} is not supported; choose from {', '.join(known)}")


@dataclass(frozen=True)
class Variant:
    """One stack: a CNTK release for one Python, kind of device and platform."""

    release: str
    python: str
    device: str
    platform: str = host.PLATFORM
    cuda: str = ""  # if none is named, the release's own is built, and the solver may choose

    def __post_init__(self) -> None:
        if re.fullmatch(r"[\d.]+t", self.python):
            raise UsageError(
                f"Python {self.python} is free-threaded, and CNTK's extension needs the GIL; "
                f"use the usual build of Python {self.python[:-1]}"
            )
        require_known("CNTK", self.release, load().releases)
        require_known("Python", self.python, load().pythons)
        require_known("platform", self.platform, load().platforms)
        if not supports(self.release, self.python, self.platform):
            where = " on Windows" if self.platform == WIN_64 else ""
            raise UsageError(f"CNTK {self.release} is not built for Python {self.python}{where}")
        known = cudas(self.release, self.platform)
        if self.cuda and self.cuda not in known:
            choices = ", ".join(name.removesuffix(".0") for name in known)
            raise UsageError(
                f"CNTK {self.release} on {self.platform} cannot use CUDA {self.cuda}; "
                f"choose from {choices}"
            )

    @property
    def is_bridged(self) -> bool:
        return self.cuda in load().releases[self.release].bridges

    @property
    def stack(self) -> str:
        return f"cntk-{self.device}-stack"

    @property
    def python_tag(self) -> str:
        return "py" + self.python.replace(".", "")

    @property
    def python_entry(self) -> PythonEntry:
        return load().pythons[self.python]

    @property
    def released_by_microsoft(self) -> bool:
        return self.python_entry.wheel == self.python

    def packages(self, full: bool) -> list[str]:
        """Names the packages of ours that such an environment asks for."""
        return [self.stack, "cntk-keras"] if full else [self.stack]

    def specs(self, full: bool) -> list[str]:
        specs = [f"python={self.python}", f"{self.stack}={self.release}", *self.packages(full)[1:]]
        if self.cuda and len(cudas(self.release, self.platform)) > 1:
            specs.append(f"cntk-cuda={self.cuda}")
        if full:
            specs += self.specs_of_full
        return specs

    @property
    def specs_of_full(self) -> list[str]:
        return ["pip"] if self.platform == WIN_64 else list(self.python_entry.full)

    def pip_specs(self, full: bool) -> list[str]:
        """Names the packages that pip adds afterwards."""
        if not full or self.platform != WIN_64:
            return []
        return list(self.python_entry.windows.full)


def require_supported_machine() -> None:
    machine = platform.machine()
    if (sys.platform, machine) in (("linux", "x86_64"), ("win32", "AMD64")):
        return
    raise CntkEnvError(
        f"CNTK has no binaries for {platform.system()} on {machine}: they exist only for x86-64. "
        "Use an x86-64 Linux machine or virtual machine. To run a trained model here, export it "
        "there to ONNX and load it with onnxruntime."
    )
