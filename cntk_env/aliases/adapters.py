"""The names of release 0.1.0 whose form has changed, written in terms of today's."""

import copy
import os
import shutil
from abc import ABCMeta
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from packaging.version import Version

from cntk_env import catalog, environments
from cntk_env.aliases import names
from cntk_env.catalog import Variant
from cntk_env.channel.store import Store
from cntk_env.doctor.examine import all_checks
from cntk_env.environments import base as environment_base
from cntk_env.environments import venv
from cntk_env.environments.conda import CondaEnvironment
from cntk_env.environments.interpreters import Interpreter
from cntk_env.environments.venv import VirtualEnvironment
from cntk_env.environments.venv_layout import activation_lines
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import WIN_64, files, host
from cntk_env.system.protocol import Command

WINDOWS = host.PLATFORM == WIN_64
SOURCE_HOOKS_THEN_EXEC = (catalog.PACKAGE / "system/run_hooks.sh").read_text("utf-8")
TOOL_SOURCE = "TOOL_SOURCE"
LOAD_CATALOG_FROM_PLATFORM = 'load_file_data("../../catalog.yaml", from_recipe_dir=True)'
FIRST_CHECK = '/bin/sh "{0}/libexec/cntk/first-check.sh" "{0}"'
CHECK_ON_ACTIVATION = {n: text.splitlines()[-1] for n, text in activation_lines().items()}
FEATURES = {"sse4_1": 37, "avx": 39, "avx2": 40, "avx512f": 41}
PROCESSOR_KEY = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"
ON_LINUX = " && cntk-env channel register"
ON_WINDOWS = "\n# on Linux or in WSL2, then copy and register the channel: see docs/windows.md."
INSTALL_DRIVER, READ_LOG, REBOOT, LOAD_DRIVER, SEE_DEVICES = (
    catalog.read_yaml(catalog.PACKAGE / "gpu/causes.yaml")[cause]["fix"][host.PLATFORM]
    for cause in (
        "no-driver",
        "driver-stuck",
        "driver-mismatch",
        "driver-not-loaded",
        "no-permission",
    )
)
CUDA_LIBRARY, NVML_LIBRARY = "libcuda.so.1", "libnvidia-ml.so.1"
if WINDOWS:
    CUDA_LIBRARY, NVML_LIBRARY = "nvcuda.dll", "nvml.dll in System32 or NVIDIA Corporation\\NVSMI"
CHECKS = {name: tuple(getattr(module, "AFTER", ())) for name, module in all_checks().items()}
LINUX_ONLY = tuple(name for name, module in all_checks().items() if hasattr(module, "LINUX_ONLY"))
OWN_ON_WINDOWS = names.OWN_ON_WINDOWS


class _OpensEitherKind(ABCMeta):
    def __call__(cls, prefix: Path) -> Any:
        return environments.at(prefix) if cls is Environment else super().__call__(prefix)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, environment_base.Environment)


class Environment(CondaEnvironment, metaclass=_OpensEitherKind):
    """There was one class for both kinds."""


is_venv = property(lambda environment: isinstance(environment, VirtualEnvironment))


def variables(environment: environment_base.Environment, base: Mapping[str, str]) -> dict[str, str]:
    return environment.variables(base)


def quiet_variables(environment: environment_base.Environment) -> dict[str, str]:
    return environment.variables(os.environ) | {"CNTK_ENV_SKIP_CHECK": "1"}


def execute(
    environment: environment_base.Environment, command: Command, base: Mapping[str, str]
) -> NoReturn:
    environment.become(command, base)


def remove(environment: environment_base.Environment) -> list[Path]:
    return environment.remove()


def create_venv(
    home: LockedHome, prefix: Path, interpreter: Interpreter, variant: Variant, full: bool
) -> environment_base.Environment:
    from cntk_env.export import wheelhouse

    specs = wheelhouse.write_wheels(home, variant, home / "wheels") + venv.extras(variant, full)
    return venv.create(home, prefix, interpreter, variant, specs)


def exclusive(home: Home) -> AbstractContextManager[LockedHome]:
    return home.locked()


@cache
def data() -> Any:
    """Gives the catalog the shape that it had."""
    old = copy.deepcopy(catalog.document())
    shared, cudas = old.pop("windows_kernel"), old.pop("cudas")
    old[WIN_64] = {
        "requires": old.pop("windows_requires"),
        "pythons": {n: p.pop("windows") for n, p in old["pythons"].items() if "windows" in p},
        "kernel": shared["every_python"],
        "kernel3": shared["python3"],
    }
    old["configure"] = {part: old.pop(f"configure_{part}") for part in ("supplied", "lacking")}
    for name, python in old["pythons"].items():
        pillow = "pillow_cp" + name.replace(".", "")
        old["sources"][pillow], python["runner"] = python.pop("pillow"), [*python["runner"], pillow]
    for release in old["releases"].values():
        cuda, wheels = cudas[release["cuda"]], release.pop("wheels")
        release.pop("bridges", None)
        capability = {which: cuda[f"{which}_capability"] for which in ("oldest", "native")}
        release.update(cudnn=cuda["cudnn"], nccl=cuda["nccl"], capability=capability)
        for platform, driver in cuda["drivers"].items():
            release[platform] = {"driver": driver}
            if platform in wheels:
                release[platform]["wheels"] = wheels[platform]
    return old


def numbers(version: str) -> tuple[int, ...]:
    return Version(version).release


is_original = property(lambda variant: variant.released_by_microsoft)


def abi(variant: Variant) -> str:
    return variant.python_entry.abi


def publish(self: Store, croot: Path) -> None:
    for listing in croot.glob("*/repodata.json"):
        folder = self.path / listing.parent.name
        if built := files.read_json(listing)["packages.conda"]:
            for file in built:
                shutil.move(listing.parent / file, folder / file)
            index = files.read_json(folder / "repodata.json")
            index["packages.conda"] |= built
            files.write_json(folder / "repodata.json", index)


def record_hash(digest: bytes) -> str:
    return "sha256=" + urlsafe_b64encode(digest).rstrip(b"=").decode()


def sharing_locks() -> dict[str, Any]:
    return host.passing(files.held_locks)


def silence_crashes() -> None:
    host.detached()


def tool_in(prefix: Path) -> Path:
    return prefix / host.TOOL


def unix_root(prefix: Path) -> Path:
    return prefix / "Library" if WINDOWS else prefix


def program_folders(prefix: Path) -> list[Path]:
    return [prefix / folder for folder in host.PROGRAM_FOLDERS]


def own_prefix() -> Path:
    return catalog.OWN_PREFIX
