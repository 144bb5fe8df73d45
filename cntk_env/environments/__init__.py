"""Environments of two kinds, conda's and virtual ones; finding them; and their kernels."""

import os
from pathlib import Path

from cntk_env.environments.base import UNFINISHED_VENV, Environment
from cntk_env.environments.conda import CondaEnvironment
from cntk_env.environments.venv import VirtualEnvironment


def at(prefix: Path) -> Environment:
    """Opens a folder as an environment. One that is of neither kind is treated as conda's."""
    is_virtual = any(os.path.isfile(prefix / name) for name in ("pyvenv.cfg", UNFINISHED_VENV))
    return VirtualEnvironment(prefix) if is_virtual else CondaEnvironment(prefix)
