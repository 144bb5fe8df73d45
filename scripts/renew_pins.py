"""Writes recipes/pins.yaml anew, with the latest versions that work together.

Run it with .venv/bin/python, and then run all the tests: our workers call the Python interfaces of
conda, conda-build and pip.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import rattler

from cntk_env.channel.recipes import build_config

ROOT = Path(__file__).parent.parent
PYTHON, GLIBC = (build_config()[key][0] for key in ("tool_python", "c_stdlib_version"))
# conda_patches.py is written for these two minor versions. Raise them by hand.
TOOLCHAIN = [f"python {PYTHON}.*", "conda 26.7.*", "conda-build 26.3.*", "py-rattler 0.26.*"]
TOOLCHAIN += ["pip", "virtualenv", "conda-pack"]
CONVERTER = ["onnx", "onnxruntime"]
# These must keep up with the world.
UNPINNED = {"ca-certificates", "certifi", "openssl", "tzdata"}
HEADING = """# Written by scripts/renew_pins.py.
# toolchain: the conda-forge packages of the private environment that builds the channel
# converter: the PyPI packages with which `model export` runs there
"""


def from_conda_forge(specs: list[str]) -> dict[str, str]:
    """The answer suits the oldest glibc that we serve."""
    overrides = rattler.VirtualPackageOverrides(libc=rattler.Override.string(GLIBC))
    virtual = rattler.VirtualPackage.detect(overrides)
    with tempfile.TemporaryDirectory() as cache:
        gateway = rattler.Gateway(Path(cache))
        solving = rattler.solve(["conda-forge"], specs, gateway=gateway, virtual_packages=virtual)
        return {x.name.normalized: str(x.version) for x in asyncio.run(solving)}


def from_pypi(names: list[str]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "install", "-q", "--dry-run", "--report", "-"]
        command += ["--python-version", PYTHON, "--only-binary", ":all:", "--target", folder]
        report = json.loads(subprocess.check_output([*command, *names]))
    return {x["metadata"]["name"].lower(): x["metadata"]["version"] for x in report["install"]}


def listing(title: str, versions: dict[str, str]) -> str:
    pins = [f"{name}=={versions[name]}" for name in sorted(versions.keys() - UNPINNED)]
    return f"{title}:\n" + textwrap.indent("".join(f"{pin}\n" for pin in pins), "  - ")


def main() -> None:
    toolchain = from_conda_forge([*TOOLCHAIN, "wheel"])
    text = HEADING + listing("toolchain", toolchain) + listing("converter", from_pypi(CONVERTER))
    (ROOT / "recipes/pins.yaml").write_text(text)
    # The tool itself imports wheel.wheelfile, which is not a public interface.
    for file in (ROOT / "setup.cfg", ROOT / "recipes/cntk-env/meta.yaml"):
        file.write_text(re.sub(r"(?<=wheel ==)[\d.]+", toolchain["wheel"], file.read_text()))


if __name__ == "__main__":
    main()
    os._exit(0)  # py-rattler often crashes while the interpreter shuts down
