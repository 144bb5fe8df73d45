"""The environments that the benchmarks compare, each made when first asked for."""

import sys
from functools import cached_property
from pathlib import Path

from measure import output

from cntk_env import catalog
from cntk_env.state import clients, toolchain
from cntk_env.state.home import Home

TOOL = Path(sys.executable).with_name("cntk-env")


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder, self.home = folder, Home.locate()

    def install(self, name: str, *specs: str) -> Path:
        prefix = self.folder / name
        clients.prepare_prefix(prefix)
        with self.home.locked() as home:
            client, channel = toolchain.client(home), (self.home / "channel").as_uri()
            client.unlisted().install(prefix, specs, self.home.new_log("benchmark"), [channel])
        return prefix

    @cached_property
    def ours(self) -> Path:
        output([TOOL, "channel", "build", "--cpu"])
        return self.install("ours", "cntk-cpu-stack=2.7", "python=3.6")

    @cached_property
    def wheel(self) -> list[str | Path]:
        """The Python of Microsoft's wheel, with only the libraries that it lacks supplied."""
        _ = self.ours
        prefix = self.install(
            "wheel", "python=3.6", "numpy=1.19", "scipy", "pip", "cntk-openmpi", "cntk-opencv"
        )
        file = catalog.load().releases["2.7"].wheels["linux-64"]["3.6"].file
        python = prefix / "bin/python"
        output([python, "-m", "pip", "install", "--no-deps", self.home / "sources" / file])
        for library in prefix.glob("lib/*/site-packages/cntk/libs/libopencv*"):
            library.unlink()  # no system has their codecs any more
        return ["env", f"LD_LIBRARY_PATH={prefix}/lib/cntk/deps:{prefix}/lib", python]

    @cached_property
    def torch(self) -> Path:
        output([sys.executable, "-m", "venv", self.folder / "torch"])
        output([self.folder / "torch/bin/pip", "install", "torch==2.13.0"])
        return self.folder / "torch/bin/python"

    @cached_property
    def conda(self) -> Path:
        _ = self.ours
        return self.install("conda", "python=3.12", "conda", "conda-cntk") / "bin/conda"
