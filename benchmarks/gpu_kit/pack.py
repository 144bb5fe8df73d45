"""pack.py FILE: writes the kit, which is our wheels for Python 3.12 and CUDA 13, unpacked.

xz packs them far better than zip does. The machine supplies numpy, scipy and NVIDIA's libraries.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.check import suite
from cntk_env.environments import conda
from cntk_env.shipping import repack
from cntk_env.state import toolchain
from cntk_env.state.home import Home, LockedHome
from cntk_env.system.progress import step

HERE = Path(__file__).parent
VARIANT = Variant("2.7", "3.12", "gpu", cuda="13")


def _install(home: LockedHome, wheels: Path, prefix: Path) -> None:
    """The toolchain's Python is 3.12 too."""
    build(home, [(VARIANT.stack, VARIANT)])
    with conda.staged(home, VARIANT, full=False) as environment:
        for wheel in repack.wheels(environment, VARIANT):
            wheel.write(wheels)
    # PyTorch does not bring this one.
    packer = [name for name in catalog.load().cudas[VARIANT.cuda].wheels if "nvfatbin" in name]
    options = ["--no-deps", "--no-compile", "--ignore-installed", "--prefix", str(prefix)]
    command: list[str | Path] = ["-m", "pip", "install", *options, *packer, *wheels.glob("*.whl")]
    toolchain.run(home, command, home.new_log("kit"), "install the kit's wheels")


def _slim(kit: Path) -> None:
    """Leaves out what Python makes again, and what a machine with PyTorch has of its own."""
    for pattern in ("**/__pycache__", "state/runners/*/PIL", "state/runners/*/pillow*"):
        for folder in list(kit.glob(pattern)):
            shutil.rmtree(folder)
    # Without oneDNN, which is too large for the kit, CNTK's own engine serves the CPU.
    for name in ("libstdc++.so.6", "cntk/deps/libcntk-dnnl.so.3", "cntk/deps/libcntk-onednn.so"):
        (kit / "env/lib" / name).unlink()
        for record in kit.glob("env/lib/*/site-packages/*cntk*/RECORD"):
            record.write_text(re.sub(f"(?m)^.*{re.escape(name)},.*\n", "", record.read_text()))


def main(archive: Path) -> None:
    if archive.exists():
        sys.exit(f"{archive} exists, and was left as it is")
    runner = suite.runner(Home.locate().claim(), VARIANT.python)
    with Home.locate().locked() as home, tempfile.TemporaryDirectory(dir=home.path) as name:
        kit = Path(name, "cntk-gpu-kit")
        _install(home, Path(name), kit / "env")
        Home(kit / "state").claim()
        shutil.copytree(runner, kit / "state/runners" / runner.name)
        for path in (HERE / "prove.py", *HERE.parent.glob("programs/step_*.py")):
            shutil.copy(path, kit)
        _slim(kit)
        with step(f"Packing {archive}"):
            packer = "xz --threads=0 --x86 --lzma2=preset=6,dict=64MiB"
            subprocess.run(["tar", "-I", packer, "-cf", archive, "-C", name, kit.name], check=True)
    print(f"{archive} has {archive.stat().st_size / 2**20:.1f} MiB. On the other machine:")
    print(f"    tar -xf {archive.name} && python3 {kit.name}/prove.py")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
