"""What the model commands need: a CNTK to ask, and ONNX's own libraries."""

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
from cntk_env.models.reference import Reference
from cntk_env.state import clients, toolchain
from cntk_env.state.home import Home
from cntk_env.system import host, trees
from cntk_env.system.progress import step

OWN_CNTK, FINISHED = "runners/cntk-1", "conda-meta/cntk-env-finished"


def existing_cntk(name: str | None, prefix: Path | None) -> Environment | None:
    """Unless it is named, an older CNTK is passed over: it cannot read every file."""
    if name is not None or prefix:
        return locate.find_cntk(name, prefix)
    with suppress(CntkEnvError):
        found = locate.find_cntk(None, None)
        if found.stack and found.release == catalog.default("release"):
            return found
    own = Home.locate() / OWN_CNTK
    return environments.at(own) if (own / FINISHED).exists() else None


def make_cntk() -> Environment:
    catalog.require_supported_machine()
    variant = Variant(catalog.default("release"), catalog.default("python"), "cpu")
    with Home.locate().locked() as home:
        prefix = home / OWN_CNTK
        if not (prefix / FINISHED).exists():
            build(home, [("cntk", variant)])
            trees.delete(prefix)  # what a killed run left
            clients.prepare_prefix(prefix)
            specs = [f"python={variant.python}", f"cntk={variant.release}"]
            channels = [(home / "channel").as_uri()]
            with step("Installing a CNTK to read models with"):
                client = toolchain.client(home).unlisted()
                client.install(prefix, specs, home.new_log("models"), channels)
            (prefix / FINISHED).touch()
    return environments.at(prefix)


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
