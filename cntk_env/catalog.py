"""recipes/catalog.yaml: the releases, Pythons and platforms that exist."""

import platform
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from cntk_env import host
from cntk_env.errors import CntkEnvError, UsageError

PACKAGE = Path(__file__).parent
RECIPES = PACKAGE / "recipes"
DEVICES = ("cpu", "gpu")


def parse_yaml(text: str) -> Any:
    from ruamel.yaml import YAML

    return YAML(typ="safe").load(text)


@cache
def data() -> Any:
    return parse_yaml((RECIPES / "catalog.yaml").read_text("utf-8"))


def numbers(version: str) -> tuple[int, ...]:
    """A dotted version in a form that compares."""
    return tuple(int(part) for part in version.split("."))


@dataclass(frozen=True)
class Release:
    name: str
    cuda: str
    minimum_driver: str
    oldest_capability: str
    native_capability: str
    is_packaged: bool = True  # for this system


def releases() -> dict[str, Release]:
    """By name, newest first."""
    return {
        name: Release(
            name,
            entry["cuda"],
            entry[host.PLATFORM]["driver"],
            entry["capability"]["oldest"],
            entry["capability"]["native"],
            "wheels" in entry[host.PLATFORM],
        )
        for name, entry in data()["releases"].items()
    }


def nearest_release(name: str | None) -> Release:
    """For a hand-made environment, whose CNTK may be none of ours."""
    from packaging.version import Version

    known = releases()
    wanted = Version(name or default("release"))
    return next((r for r in known.values() if Version(r.name) <= wanted), [*known.values()][-1])


def default(what: str) -> str:
    return str(data()["defaults"][what])


def supports(release: str, python: str, platform: str = host.PLATFORM) -> bool:
    entry = data()["pythons"].get(python)
    if entry is None or release not in entry.get("releases", data()["releases"]):
        return False
    wheels = data()["releases"][release][platform].get("wheels", ())
    return platform == host.LINUX_64 or python in wheels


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

    def __post_init__(self) -> None:
        require_known("CNTK", self.release, data()["releases"])
        require_known("Python", self.python, data()["pythons"])
        require_known("platform", self.platform, data()["platforms"])
        if not supports(self.release, self.python, self.platform):
            where = " on Windows" * (self.platform == host.WIN_64)
            raise UsageError(f"CNTK {self.release} is not built for Python {self.python}{where}")

    @property
    def stack(self) -> str:
        return f"cntk-{self.device}-stack"

    @property
    def python_tag(self) -> str:
        return "py" + self.python.replace(".", "")

    @property
    def is_original(self) -> bool:
        """Whether Microsoft released CNTK for this Python."""
        return bool(data()["pythons"][self.python]["wheel"] == self.python)

    def packages(self, full: bool) -> list[str]:
        """Those of ours that an environment asks for."""
        return [self.stack, "cntk-keras"] if full and self.is_original else [self.stack]

    def specs(self, full: bool) -> list[str]:
        specs = [f"python={self.python}", f"{self.stack}={self.release}"]
        if full:
            more = data()["pythons"][self.python]["full"]
            specs += [*self.packages(full)[1:], *(["pip"] if self.pip_specs(full) else more)]
        return specs

    def pip_specs(self, full: bool) -> list[str]:
        """What is left to pip."""
        if not full or self.platform != host.WIN_64:
            return []
        # The last releases for an old Python often have no wheel, and Windows has no compiler.
        return ["--prefer-binary", *data()[self.platform]["pythons"][self.python]["full"]]


def require_supported_machine() -> None:
    machine = platform.machine()
    if (sys.platform, machine) in (("linux", "x86_64"), ("win32", "AMD64")):
        return
    raise CntkEnvError(
        f"CNTK has no binaries for {platform.system()} on {machine}: they exist only for x86-64. "
        "Use an x86-64 Linux machine or virtual machine. To run a trained model here, export it "
        "there to ONNX and load it with onnxruntime."
    )
