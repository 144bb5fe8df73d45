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
from typing import Any

import rattler

from cntk_env.channel.recipes import build_config

ROOT = Path(__file__).parent.parent
PYTHON, GLIBC = (build_config()[key][0] for key in ("tool_python", "c_stdlib_version"))
# conda_patches.py is written for these two minor versions. Raise them by hand, and with
# conda-build its source in catalog.yaml.
TOOLCHAIN = [f"python {PYTHON}.*", "conda 26.7.*", "conda-build 26.3.*", "py-rattler 0.26.*"]
TOOLCHAIN += ["pip", "virtualenv", "conda-pack", "pefile"]
# On Windows, conda-build comes without its dependencies. These are the ones that our builds use.
ON_WINDOWS = [
    "conda>=26.1,<26.8",
    "pip",
    "pefile",
    "beautifulsoup4",
    "chardet",
    "conda-index",
    "evalidate",
    "filelock",
    "jinja2",
    "jsonschema",
    "pkginfo",
    "psutil",
    "python-libarchive-c",
    "pyyaml",
    "python=3.13",
]
CONVERTER = ["onnx", "onnxruntime"]
# These must keep up with the world.
UNPINNED = {"ca-certificates", "certifi", "openssl", "tzdata"}
HEADING = """# Written by scripts/renew_pins.py.
# toolchain: the packages of the private environment that builds the channel, from conda-forge; and
#   what Windows adds to those from PyPI
# converter: the PyPI packages with which `model export` runs there
"""


def from_conda_forge(specs: list[str], platform: Any) -> dict[str, str]:
    """The answer suits the oldest glibc that we serve, or Windows 10."""
    overrides = rattler.VirtualPackageOverrides(libc=rattler.Override.string(GLIBC))
    virtual: list[Any] = rattler.VirtualPackage.detect(overrides)
    if platform == "win-64":
        windows: Any = rattler.PackageName("__win"), rattler.Version("10"), rattler.BuildString("0")
        virtual = [rattler.GenericVirtualPackage(*windows)]
    with tempfile.TemporaryDirectory() as cache:
        gateway = rattler.Gateway(Path(cache))
        solving = rattler.solve(
            ["conda-forge"],
            specs,
            gateway=gateway,
            platforms=[platform, "noarch"],
            virtual_packages=virtual,
        )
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
    toolchain = from_conda_forge([*TOOLCHAIN, "wheel"], "linux-64")
    text = HEADING + listing("toolchain for linux-64", toolchain)
    text += listing("toolchain for win-64", from_conda_forge(ON_WINDOWS, "win-64"))
    text += listing("toolchain from PyPI", {"py-rattler": toolchain["py-rattler"]})
    text += listing("converter", from_pypi(CONVERTER))
    (ROOT / "recipes/pins.yaml").write_text(text)
    # The tool itself imports wheel.wheelfile, which is not a public interface.
    for file in (ROOT / "setup.cfg", ROOT / "recipes/cntk-env/meta.yaml"):
        file.write_text(re.sub(r"(?<=wheel ==)[\d.]+", toolchain["wheel"], file.read_text()))


if __name__ == "__main__":
    main()
    os._exit(0)  # py-rattler often crashes while the interpreter shuts down
