"""conda and pip, behind the same calls: to make an environment, and to bring one up to date."""

from cntk_env.environments.base import Environment
from cntk_env.environments.venv import VirtualEnvironment
from cntk_env.installers.base import Installer
from cntk_env.installers.with_conda import Conda
from cntk_env.installers.with_pip import Pip


def for_new(is_virtual: bool, python: str) -> Installer:
    return Pip(python) if is_virtual else Conda(python)


def of(environment: Environment) -> Installer:
    return for_new(isinstance(environment, VirtualEnvironment), environment.variant.python)
