"""Installs into a conda environment, with the user's conda, mamba or micromamba, or else ours."""

import re
from pathlib import Path

from cntk_env import environments
from cntk_env.catalog import Variant
from cntk_env.channel import recipes
from cntk_env.channel.build import build
from cntk_env.channel.store import Store
from cntk_env.environments import conda
from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.installers.base import Change, Installer, Order, lacking
from cntk_env.state import toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system import host
from cntk_env.system.progress import step

OF_ONE_CUDA = {"cntk-cuda-runtime", "cntk-cudnn", "cntk-nccl", "cntk-cuda-bridge"}


class Conda(Installer):
    takes_conda_packages = True

    def __init__(self, python: str) -> None:
        if "/" in python:
            raise UsageError("--python takes a path only with --venv; give a version, such as 3.6")
        self.python_version = python

    def require_possible(self, variant: Variant) -> None:
        """Each variant of the catalog has conda packages."""

    def conda_specs(self, order: Order) -> list[str]:
        return order.variant.specs(order.full) + ["cntk-keras"] * (order.keras and not order.full)

    def create(
        self,
        home: LockedHome,
        prefix: Path,
        order: Order,
        specs: list[str],
        added: list[str] | None,
    ) -> Environment:
        specs = specs if added is None else [*specs, *added, "pip"]
        client = toolchain.client(home)
        with step(f"Creating {prefix} with {client.name}"):
            return conda.create(home, client, prefix, specs, order.variant.pip_specs(order.full))

    def plan_upgrade(
        self, home: LockedHome, environment: Environment, order: Order, more: list[str]
    ) -> Change | None:
        store, variant = Store(home / "channel"), order.variant
        names = {
            *variant.packages(order.keras),
            *filter(recipes.is_ours, environment.packages),
        } - OF_ONE_CUDA
        wanted = [(name, variant) for name in sorted(names)]
        build(home, wanted)
        newest = filter(None, map(store.current, recipes.plan(wanted)))
        added = lacking(environment, variant.specs_of_full if order.full else []) + more
        pins = {"=".join(file.stem.rsplit("-", 2)) for file in newest} | set(added)
        if pins <= set(environment.pins):
            return None

        def change(folder: Path) -> None:
            history = (folder / "conda-meta/history").read_bytes()
            specs, channels = [f"python={variant.python}", *sorted(pins)], [store.path.as_uri()]
            toolchain.client(home).unlisted().install(
                folder, specs, home.new_log("upgrade"), channels
            )
            asked = [*variant.specs(full=False), *variant.packages(order.keras)[1:], *added]
            _forget_the_pins(folder / "conda-meta/history", len(history), asked)
            (folder / ".messages.txt").unlink(missing_ok=True)
            _require_pips_packages_apart(environment, environments.at(folder))

        return change


def _forget_the_pins(history: Path, start: int, specs: list[str]) -> None:
    """conda holds later installs to what was asked for, which should not be these very builds."""
    text = history.read_bytes()
    asked = f"# update specs: {specs}".encode()
    history.write_bytes(text[:start] + re.sub(rb"(?m)^# update specs:.*", asked, text[start:]))


def _require_pips_packages_apart(before: Environment, after: Environment) -> None:
    """conda does not see pip's packages, and installs its own over them."""

    def of_conda(environment: Environment) -> set[str]:
        paths = environment.conda_files()
        paths |= {path.parent for path in paths}
        return {
            found.metadata.name for found in environment.distributions if found.metadata in paths
        }

    old = of_conda(before)
    added = of_conda(after) - old
    arriving = {found.name for found in after.distributions if found.metadata.name in added}
    pips = {found.name for found in before.distributions if found.metadata.name not in old}
    if names := sorted(pips & arriving):
        command = host.quote(before.python, "-m", "pip", "uninstall", *names)
        raise CntkEnvError(
            f"conda's packages would overwrite pip's {', '.join(names)}. "
            f"To take conda's, first run: {command}"
        )
