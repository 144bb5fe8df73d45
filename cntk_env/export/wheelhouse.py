"""Fills a wheelhouse with a stack's wheels, and the numpy and scipy that go with them."""

from pathlib import Path

from cntk_env.catalog import Variant
from cntk_env.environments import conda
from cntk_env.export import repack
from cntk_env.state import toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system.progress import step


def write_wheels(
    home: LockedHome, variant: Variant, folder: Path, every_pin: bool = False
) -> list[str]:
    """Returns the pins of the stack and of the tool, or of every wheel of ours."""
    folder.mkdir(parents=True, exist_ok=True)
    with (
        conda.staged(home, variant, full=False) as environment,
        step(f"Writing the wheels of {environment.title}"),
    ):
        wheels = repack.wheels(environment, variant)
        for wheel in wheels:
            wheel.write(folder)

    # The pip that came with the old Pythons knows only manylinux1.
    platforms = (
        ["manylinux1"] if variant.released_by_microsoft else ["manylinux_2_28", "manylinux2014"]
    )
    download = [
        *("-m", "pip", "download", "--only-binary", ":all:", "--progress-bar", "off"),
        *("--python-version", variant.python, "--abi", variant.python_entry.abi),
        *(f"--platform={platform}_x86_64" for platform in platforms),
        *("--dest", str(folder), *repack.pypi_requirements(variant)),
    ]
    toolchain.ensure(home)
    with step("Downloading numpy and scipy"):
        toolchain.run(home, download, home.new_log("wheels"), "download numpy and scipy")
    return [wheel.pin for wheel in (wheels if every_pin else wheels[:2])]
