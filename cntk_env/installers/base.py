"""The calls that each installer answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cntk_env.catalog import Variant
from cntk_env.catalog.records import usual_name
from cntk_env.environments.base import Environment
from cntk_env.state.home import LockedHome

Change = Callable[[Path], None]  # it is made to the folder that it is given


@dataclass(frozen=True)
class Order:
    """What an environment is to hold."""

    variant: Variant
    full: bool
    keras: bool  # a project can want that without the rest of --full


class Installer(ABC):
    python_version: str
    takes_conda_packages: bool

    @abstractmethod
    def require_possible(self, variant: Variant) -> None:
        """Raises if it can never install that variant."""

    @abstractmethod
    def conda_specs(self, order: Order) -> list[str]:
        """Names the conda packages beside which a project's own must fit."""

    @abstractmethod
    def create(
        self,
        home: LockedHome,
        prefix: Path,
        order: Order,
        specs: list[str],
        added: list[str] | None,
    ) -> Environment:
        """The specs are some of conda_specs. `added` has those of a project, if there is one."""

    @abstractmethod
    def plan_upgrade(
        self, home: LockedHome, environment: Environment, order: Order, more: list[str]
    ) -> Change | None:
        """Builds what is needed. `more` has conda specs of a project's.

        Returns None if the environment has it all already.
        """


def lacking(environment: Environment, specs: list[str]) -> list[str]:
    """What the user has installed stays at its version, whichever installer brought it."""
    present = {*environment.packages, *(found.name for found in environment.distributions)}
    return [x for x in specs if usual_name(x) not in present]
