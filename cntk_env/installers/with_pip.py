"""Installs into a virtual environment, from wheels that are repacked from our conda packages."""

from pathlib import Path

from cntk_env.catalog import Variant
from cntk_env.channel.build import build
from cntk_env.environments import interpreters, venv
from cntk_env.environments.base import Environment
from cntk_env.installers.base import Change, Installer, Order, lacking
from cntk_env.shipping import wheelhouse
from cntk_env.shipping.wheel_file import LABEL
from cntk_env.state import clients
from cntk_env.state.home import LockedHome
from cntk_env.system import require_linux


class Pip(Installer):
    takes_conda_packages = False

    def __init__(self, python: str) -> None:
        """The Python is a version, or else a program's name or path."""
        require_linux("--venv")
        is_version = python[:1].isdigit() and "/" not in python
        self._given = None if is_version else interpreters.inspect(python)
        self.python_version = self._given.version if self._given else python

    def require_possible(self, variant: Variant) -> None:
        wheelhouse.require_wheels_exist(variant)

    def conda_specs(self, order: Order) -> list[str]:
        return order.variant.specs(full=False) + ["cntk-keras"] * order.keras

    def create(
        self,
        home: LockedHome,
        prefix: Path,
        order: Order,
        specs: list[str],
        added: list[str] | None,
    ) -> Environment:
        variant = order.variant
        interpreter = self._given or interpreters.obtain(home, variant.python)
        pins = wheelhouse.write_wheels(home, variant, home / "wheels", keras=order.keras)
        wanted = pins + (added or []) + venv.extras(variant, order.full, order.keras)
        return venv.create(home, prefix, interpreter, variant, wanted)

    def plan_upgrade(
        self, home: LockedHome, environment: Environment, order: Order, more: list[str]
    ) -> Change | None:
        variant = order.variant
        self.require_possible(variant)
        # A Keras that the user has installed stays.
        keras = bool(environment.named("cntk-keras")) or (
            order.keras and not environment.named("keras")
        )
        build(home, [(name, variant) for name in variant.packages(full=keras)])
        pins = wheelhouse.write_wheels(home, variant, home / "wheels", keras=keras)
        ours = {
            f"{x.name}=={x.version}": x.name
            for x in environment.distributions
            if LABEL in x.version
        }
        is_current = ours.keys() >= set(pins)
        added = (
            lacking(environment, venv.extras(variant, order.full, order.keras)) * order.keras + more
        )
        if is_current and not added:
            return None

        def change(folder: Path) -> None:
            if not is_current:  # a file may have moved to another wheel, so the old ones go first
                clients.run_pip(home, folder, ["uninstall", "-y", *ours.values()])
                options = ["--no-index", "-f", (home / "wheels").as_uri()]
                clients.run_pip(home, folder, ["install", *options, *pins])
            if added:
                clients.run_pip(home, folder, ["install", "--prefer-binary", *added])

        return change
