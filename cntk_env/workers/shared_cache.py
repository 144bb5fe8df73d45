"""Makes conda's package cache, and the channel, safe for builds that run side by side."""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from conda_build import config, render, utils

_unlocked_pins = render.get_upstream_pins


def lock() -> AbstractContextManager[None]:
    """Returns the lock that conda-build itself holds while it makes an environment."""
    locks = utils.get_conda_operation_locks()
    held: AbstractContextManager[None] = utils.try_acquire_locks(locks, timeout=3600)
    return held


def _locked_pins(*arguments: Any) -> Any:
    """Reading a requirement's run_exports may unpack it."""
    with lock():
        return _unlocked_pins(*arguments)


def guard() -> None:
    # Of two builds that made one of these at once, the second would lock elsewhere, or fail.
    for folder in (Path(utils._lock_folders[0]), Path(os.environ["CONDA_PKGS_DIRS"], "cache")):
        folder.mkdir(parents=True, exist_ok=True)
    # A build that ends would delete the lock's file, even while another holds it. A third would
    # then lock a new file, and take what the second is unpacking for a damaged package.
    config.get_conda_operation_locks = lambda *_: []
    render.get_upstream_pins = _locked_pins
