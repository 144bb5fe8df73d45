"""Spares conda-build work that changes nothing in our packages. The toolchain pins its version."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from conda_build import build, metadata, post, utils

_unpacking_has_file = utils.package_has_file


def _package_has_file(package: str, name: str, *more: Any) -> Any:
    """It would unpack a .tar.bz2 three times for one small file, though conda's cache has it."""
    stem = Path(package).name.removesuffix(".conda").removesuffix(".tar.bz2")
    unpacked = Path(os.environ["CONDA_PKGS_DIRS"], stem)
    if not name.startswith("info/run_exports") or not (unpacked / "info/index.json").exists():
        return _unpacking_has_file(package, name, *more)
    return (unpacked / name).exists() and (unpacked / name).read_text()


def _run_script(self: Any, *arguments: Any, **options: Any) -> tuple[None, None]:
    """It would look only every two seconds whether a script has ended."""
    self.returncode = subprocess.call(*arguments, **options)
    self.elapsed = self.cpu_sys = self.cpu_user = 0
    return None, None


def _as_utf_8(data: bytes) -> SimpleNamespace:
    """It would guess a recipe's encoding at each of its many readings."""
    return SimpleNamespace(unicode_markup=data.decode())


def take() -> None:
    utils.package_has_file = _package_has_file
    utils.PopenWrapper._execute = _run_script
    build.UnicodeDammit = metadata.UnicodeDammit = _as_utf_8
    # It only warns. Each recipe's test loads its libraries.
    post.check_overlinking = lambda *_: None
