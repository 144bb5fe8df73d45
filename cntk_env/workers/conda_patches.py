"""Every change that we make to conda and conda-build. The catalog pins the versions of both.

A patch stays only if it is needed, saves 5% of a cold build, or spares a pass over the GPU stack's
large libraries. Each function imports what it patches, because `hide_users_settings` must run
before the rest of conda is imported.
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

HOOK = re.compile(r'(?m)^eval "\$\(.* shell\.\w+ hook\)"$')
ACTIVATE = """conda() {
  for CONDA_PREFIX; do :; done # the last argument
  export CONDA_PREFIX PATH="$CONDA_PREFIX/bin:$PATH"
  for _hook in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do
    if [ -f "$_hook" ]; then . "$_hook"; fi
  done
}"""


def _replace(owner: Any, name: str, value: Any) -> Any:
    """Returns the original, and so raises if a later version has none of that name."""
    original = getattr(owner, name)
    setattr(owner, name, value)
    return original


def _around(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """The wrapper gets the original, and then its arguments."""
    _replace(owner, name, partial(wrapper, getattr(owner, name)))


def hide_users_settings() -> Any:
    """Needed, since conda-build reads the user's files again and again. Returns their places."""
    from conda.base import constants

    return _replace(constants, "SEARCH_PATH", ("$CONDARC",))


def cache_lock() -> AbstractContextManager[None]:
    """Returns the lock that conda-build itself holds while it makes an environment."""
    from conda_build import utils

    locks = utils.get_conda_operation_locks()
    held: AbstractContextManager[None] = utils.try_acquire_locks(locks, timeout=3600)
    return held


def share_the_cache() -> None:
    """Needed, for builds that run side by side."""
    from conda_build import config, render, utils

    def locked(original: Callable[..., Any], *arguments: Any) -> Any:
        with cache_lock():
            return original(*arguments)

    # Of two builds that made one of these at once, the second would lock elsewhere, or fail.
    for folder in (Path(utils._lock_folders[0]), Path(os.environ["CONDA_PKGS_DIRS"], "cache")):
        folder.mkdir(parents=True, exist_ok=True)
    # A build that ends would delete the lock's file, even while another holds it. A third would
    # then lock a new file, and take what the second is unpacking for a damaged package.
    _replace(config, "get_conda_operation_locks", lambda *_: [])
    _around(render, "get_upstream_pins", locked)  # reading run_exports may unpack a package


def run_scripts_without_cmd() -> None:
    """Needed on Windows, where it would look for Visual Studio, and give paths to cmd unquoted.

    A recipe's Python script runs as its `script` or its build.sh has it run on Linux.
    """
    from conda_build import environ, windows

    def build(metadata: Any, *_: Any, **__: Any) -> None:
        given = environ.get_dict(m=metadata) | {"PYTHONPATH": "shared"}
        variables = os.environ | {name.upper(): str(value) for name, value in given.items()}
        [script] = Path(metadata.path).glob("build*.py")
        command = [sys.executable, str(script)]
        subprocess.run(command, cwd=metadata.config.work_dir, env=variables, check=True)

    _replace(windows, "build", build)


def _extract(archive: str, patterns: list[str]) -> None:
    """Stops once it has every file, if each is named without a wildcard."""
    import libarchive
    from libarchive import extract

    flags = extract.EXTRACT_TIME | extract.EXTRACT_PERM | extract.EXTRACT_SECURE_NODOTDOT
    unseen = set(patterns)
    with libarchive.file_reader(archive) as entries:
        for entry in entries:
            if any(fnmatchcase(entry.pathname, pattern) for pattern in patterns):
                extract.extract_entries([entry], flags)
                unseen.discard(entry.pathname)
            if not unseen:
                return


def unpack_only(patterns: dict[str, list[str]]) -> None:
    """A recipe lists the files that it uses under `extra: unpack:`, by the source's folder."""
    from conda_build import source, utils

    def unpack(original: Any, entry: Any, folder: str, cache: str, **options: Any) -> None:
        if entry.get("folder") not in patterns:
            original(entry, folder, cache, **options)
            return
        archive, _ = source.download_to_cache(cache, options["recipe_path"], entry)
        Path(folder).mkdir(parents=True, exist_ok=True)
        with utils.tmp_chdir(folder):
            _extract(archive, patterns[entry["folder"]])

    _around(source, "unpack", unpack)


def _activate_in_the_shell() -> None:
    """Each script would start conda up to three times, to set PATH and run the hooks."""
    from conda.core import link
    from conda.gateways import subprocess as conda_subprocess
    from conda_build import build

    def write(which: int, original: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        written = original(*arguments, **options)
        script = Path(written[which])
        text, count = HOOK.subn(lambda _: ACTIVATE, script.read_text())
        if not count and "conda activate" in text:
            raise RuntimeError(f"{script} starts conda in another way than the one that we replace")
        script.write_text(text)
        return written

    _around(build, "write_build_scripts", partial(write, 1))
    _around(build, "write_test_scripts", partial(write, 1))
    for module in (link, conda_subprocess):
        _around(module, "wrap_subprocess_call", partial(write, 0))


def _read_run_exports_from_the_cache() -> None:
    """It would unpack a .tar.bz2 three times for one small file."""
    from conda_build import utils

    def has_file(original: Callable[..., Any], package: str, name: str, *more: Any) -> Any:
        stem = Path(package).name.removesuffix(".conda").removesuffix(".tar.bz2")
        unpacked = Path(os.environ["CONDA_PKGS_DIRS"], stem)
        if not name.startswith("info/run_exports") or not (unpacked / "info/index.json").exists():
            return original(package, name, *more)
        return (unpacked / name).exists() and (unpacked / name).read_text()

    _around(utils, "package_has_file", has_file)


def _search_before_replacing() -> None:
    """It would run a regular expression over each large library, for each of five encodings."""
    from conda.core import portability

    def replace(original: Any, data: bytes, search: bytes, *more: Any, **options: Any) -> Any:
        return original(data, search, *more, **options) if search in data else data

    _around(portability, "binary_replace", replace)


def _skip_the_linking_report() -> None:
    """It only warns. Each recipe's test loads its libraries."""
    from conda_build import post

    _replace(post, "check_overlinking", lambda *_: None)


def take_shortcuts() -> None:
    """Spares conda-build work that changes nothing in our packages."""
    if os.name != "nt":
        _activate_in_the_shell()
    _read_run_exports_from_the_cache()
    _search_before_replacing()
    _skip_the_linking_report()
