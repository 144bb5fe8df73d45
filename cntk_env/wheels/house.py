"""Fills a wheelhouse with a stack's wheels, and the numpy and scipy that go with them."""

from pathlib import Path

from cntk_env import lifecycle, toolchain
from cntk_env.catalog import Variant
from cntk_env.home import Home
from cntk_env.progress import step
from cntk_env.wheels import repack


def fill(home: Home, variant: Variant, folder: Path) -> list[str]:
    """Returns the pins of the stack and of the tool. The caller holds the toolchain's lock."""
    folder.mkdir(parents=True, exist_ok=True)
    with (
        lifecycle.staged(home, variant, full=False) as environment,
        step(f"Writing the wheels of {environment.title}"),
    ):
        wheels = repack.wheels(environment, variant)
        for wheel in wheels:
            wheel.write(folder)

    # The pip that came with the old Pythons knows only manylinux1.
    platforms = ["manylinux1"] if variant.is_original else ["manylinux_2_28", "manylinux2014"]
    download = [
        *("-m", "pip", "download", "--only-binary", ":all:", "--progress-bar", "off"),
        *("--python-version", variant.python, "--abi", repack.abi(variant)),
        *(f"--platform={platform}_x86_64" for platform in platforms),
        *("--dest", str(folder), *repack.pypi_requirements(variant)),
    ]
    toolchain.ensure(home)
    with step("Downloading numpy and scipy"):
        toolchain.run(home, download, home.new_log("wheels"), "download numpy and scipy")
    return [wheel.pin for wheel in wheels[:2]]
