"""What the model commands need: a CNTK to ask, and the libraries of each target."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from cntk_env import catalog, environments
from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.environments import locate
from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError
from cntk_env.models.kinds import ModelFile
from cntk_env.models.reference import Reference
from cntk_env.state import clients, toolchain
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import LINUX_64, WIN_64, host, trees
from cntk_env.system.progress import step

FINISHED = "conda-meta/cntk-env-finished"
KERAS = "cntk-keras"
# PyPI's PyTorch is for the CPU on Windows, and would bring all of CUDA on Linux.
WITH_PYTORCH = ["python=3.13", "numpy=2", "packaging", "ruff"]
PYTORCH_FROM_CONDA, PYTORCH_FROM_PIP = (
    {LINUX_64: ["pytorch-cpu=2.14"], WIN_64: ["pip"]},
    "torch==2.14.*",
)


def _own_cntk(file: ModelFile) -> Path:
    return Home.locate() / ("runners/keras-1" if file.is_keras else "runners/cntk-1")


def existing_cntk(name: str | None, prefix: Path | None, file: ModelFile) -> Environment | None:
    """Unless it is named, an older CNTK is passed over: it cannot read every file."""
    if name is not None or prefix:
        found = locate.find_cntk(name, prefix)
        if file.is_keras and KERAS not in found.packages:
            raise CntkEnvError(
                f"{found.prefix} lacks {KERAS}. Without -n and -p, the tool brings its own"
            )
        return found
    with suppress(CntkEnvError):
        found = locate.find_cntk(None, None)
        can_read = KERAS in found.packages or not file.is_keras
        if found.stack and found.release == catalog.default("release") and can_read:
            return found
    own = _own_cntk(file)
    return environments.at(own) if (own / FINISHED).exists() else None


def _install(home: LockedHome, prefix: Path, specs: list[str], channels: list[str]) -> None:
    trees.delete(prefix)  # what a killed run left
    clients.prepare_prefix(prefix)
    toolchain.client(home).unlisted().install(prefix, specs, home.new_log("models"), channels)


def make_cntk(file: ModelFile) -> Environment:
    catalog.require_supported_machine()
    variant = Variant(catalog.default("release"), catalog.default("python"), "cpu")
    prefix, more = _own_cntk(file), [KERAS] * file.is_keras
    with Home.locate().locked() as home:
        if not (prefix / FINISHED).exists():
            build(home, [(package, variant) for package in ("cntk", *more)])
            specs = [f"python={variant.python}", f"cntk={variant.release}", *more]
            with step("Installing a CNTK to read models with"):
                _install(home, prefix, specs, [(home / "channel").as_uri()])
            (prefix / FINISHED).touch()
    return environments.at(prefix)


def pytorch_python() -> Path:
    """Returns a Python that has PyTorch for the CPU, and what the converter needs."""
    prefix = Home.locate() / "runners/pytorch-1"
    if not (prefix / FINISHED).exists():
        with Home.locate().locked() as home:
            if not (prefix / FINISHED).exists():
                with step("Installing PyTorch, to prove modules with"):
                    _install(home, prefix, WITH_PYTORCH + PYTORCH_FROM_CONDA[host.PLATFORM], [])
                    if host.PLATFORM == WIN_64:
                        clients.run_pip(home, prefix, ["install", "--no-compile", PYTORCH_FROM_PIP])
                (prefix / FINISHED).touch()
    return host.python_in(prefix)


def reference(environment: Environment, folder: Path) -> Reference:
    inherited = {k: v for k, v in os.environ.items() if k not in clients.FOREIGN_VARIABLES}
    variables = environment.variables(inherited) | {"CUDA_VISIBLE_DEVICES": host.NO_CARDS}
    return Reference(str(environment.python), variables, folder)


def onnx_folder() -> Path:
    """Returns a folder with ONNX's libraries, for the toolchain's Python."""
    unlocked, pins = Home.locate(), catalog.pins("converter")
    folder = unlocked / "runners" / f"onnx-{hashlib.sha256(str(pins).encode()).hexdigest()[:8]}"
    if folder.exists() and unlocked.toolchain_python.exists():
        return folder
    with unlocked.locked() as home:
        toolchain.ensure(home)
        if not folder.exists():
            draft = tempfile.mkdtemp(dir=home / "work")
            command = ["-m", "pip", "install", "--no-compile", "--no-deps", "--target", draft]
            command += ["--only-binary", ":all:"]
            with step("Installing ONNX and onnxruntime"):
                toolchain.run(home, [*command, *pins], home.new_log("onnx"), "install ONNX")
            folder.parent.mkdir(exist_ok=True)
            Path(draft).rename(folder)
    return folder
