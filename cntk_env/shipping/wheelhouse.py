"""Fills a wheelhouse with a stack's wheels, and those of others that go with them."""

from pathlib import Path

from cntk_env.catalog import Variant
from cntk_env.environments import conda
from cntk_env.errors import UsageError
from cntk_env.shipping import repack
from cntk_env.state import toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system.progress import step


def _download(
    home: LockedHome, what: str, folder: Path, python: str, platforms: list[str], wanted: list[str]
) -> None:
    command = [
        *("-m", "pip", "download", "--only-binary", ":all:", "--progress-bar", "off"),
        *(f"--platform=manylinux{platform}_x86_64" for platform in platforms),
        *("--python-version", python, "--dest", str(folder), *wanted),
    ]
    toolchain.ensure(home)
    with step(f"Downloading {what}"):
        toolchain.run(home, command, home.new_log("wheels"), f"download {what}")


def require_wheels_exist(variant: Variant) -> None:
    if variant.is_bridged and variant.python == "2.7":
        raise UsageError(
            f"NVIDIA's wheels of CUDA {variant.cuda} need Python 3; for Python 2.7, use conda"
        )


def write_wheels(
    home: LockedHome, variant: Variant, folder: Path, every_pin: bool = False, keras: bool = False
) -> list[str]:
    """Returns the pins of the stack, the tool and Keras, or of every wheel of ours."""
    folder.mkdir(parents=True, exist_ok=True)
    with (
        conda.staged(home, variant, full=False, more=["cntk-keras"] * keras) as environment,
        step(f"Writing the wheels of {environment.title}"),
    ):
        wheels = repack.wheels(environment, variant)
        wheels[2:2] = [repack.keras(environment, wheels[0].tag)] if keras else []
        for wheel in wheels:
            wheel.write(folder)

    # The pip that came with the old Pythons knows only manylinux1.
    platforms = ["1"] if variant.released_by_microsoft else ["_2_28", "2014"]
    wanted = [*("--abi", variant.python_entry.abi), *repack.pypi_requirements(variant)]
    _download(home, "numpy and scipy", folder, variant.python, platforms, wanted)
    if wanted := repack.nvidia_requirements(variant):
        platforms = ["2014", *(f"_2_{glibc}" for glibc in range(17, 29))]
        _download(home, "NVIDIA's libraries", folder, variant.python, platforms, wanted)
    return [wheel.pin for wheel in (wheels if every_pin else wheels[: 2 + keras])]
