"""Spares conda-build work that changes nothing in our packages. The toolchain pins its version."""

import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from conda.core import link, package_cache_data, portability
from conda.gateways import subprocess as conda_subprocess
from conda_build import build, metadata, post, utils

_unpacking_has_file = utils.package_has_file
_searching_replace = portability.binary_replace

HOOK = re.compile(r'(?m)^eval "\$\(.* shell\.\w+ hook\)"$')
ACTIVATE = """conda() {
  for CONDA_PREFIX; do :; done # the last argument
  export CONDA_PREFIX PATH="$CONDA_PREFIX/bin:$PATH"
  for _hook in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do
    if [ -f "$_hook" ]; then . "$_hook"; fi
  done
}"""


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


def _binary_replace(data: bytes, search: bytes, *more: Any, **options: Any) -> Any:
    """It would run a regular expression over each large library, for each of five encodings."""
    return _searching_replace(data, search, *more, **options) if search in data else data


def _activating_in_the_shell(write_scripts: Callable[..., Any], which: int) -> Callable[..., Any]:
    """Each script would start conda up to three times, to set PATH and run the hooks."""

    def write(*arguments: Any, **options: Any) -> Any:
        written = write_scripts(*arguments, **options)
        script = Path(written[which])
        script.write_text(HOOK.sub(lambda _: ACTIVATE, script.read_text()))
        return written

    return write


def take() -> None:
    utils.package_has_file = _package_has_file
    utils.PopenWrapper._execute = _run_script
    build.UnicodeDammit = metadata.UnicodeDammit = _as_utf_8
    portability.binary_replace = _binary_replace
    build.write_build_scripts = _activating_in_the_shell(build.write_build_scripts, 1)
    build.write_test_scripts = _activating_in_the_shell(build.write_test_scripts, 1)
    for module in (link, conda_subprocess):
        module.wrap_subprocess_call = _activating_in_the_shell(module.wrap_subprocess_call, 0)
    # It then unpacks in threads. Each new process would first import conda again.
    package_cache_data.EXTRACT_PROCESSES = 1
    # It only warns. Each recipe's test loads its libraries.
    post.check_overlinking = lambda *_: None
