"""Clears the hidden copy of an environment that an upgrade by cntk-env 0.2 may have left beside it.

Such a copy can hold the only instance of a user's file. So a file goes only if a package owns it,
or the environment has the same one.
"""

import filecmp
from contextlib import suppress
from pathlib import Path

from cntk_env.environments.base import COPY_MARK, Environment
from cntk_env.environments.contents import Contents
from cntk_env.system import trees
from cntk_env.system.progress import say


def _find(prefix: Path) -> list[Path]:
    found = []
    with suppress(PermissionError):
        for mark in prefix.parent.glob(f"*/{COPY_MARK}"):
            if mark.parent.resolve() != prefix and mark.read_bytes() == bytes(prefix):
                found.append(mark.parent)
    return found


def _is_same(one: Path, other: Path) -> bool:
    if one.is_symlink():
        return other.is_symlink() and one.readlink() == other.readlink()
    return other.is_file() and (one.samefile(other) or filecmp.cmp(one, other, shallow=False))


def _clear(copy: Path, environment: Environment) -> None:
    owned = Contents(copy).package_files() | environment.package_files()
    mounts, kept = trees.mounts_in(copy), []
    for folder, entries in [] if copy in mounts else trees.walk(copy):
        for path in entries:
            name = path.relative_to(copy)
            is_spare = name in owned or folder.name == "__pycache__"
            with suppress(OSError):  # it is another user's
                if path not in mounts and (is_spare or _is_same(path, environment.prefix / name)):
                    trees.make_writable(folder)
                    path.unlink()
                    continue
            kept += [path] * (name != Path(COPY_MARK))
        with suppress(OSError):  # not empty
            if not any(folder.iterdir()):
                trees.make_writable(folder.parent)
                folder.rmdir()
    if kept:
        say(
            f"An earlier upgrade left {copy}. It keeps {len(kept)} of your files, such as {kept[0]}"
        )
    else:
        (copy / COPY_MARK).unlink(missing_ok=True)
        with suppress(OSError):
            copy.rmdir()


def clear(environment: Environment) -> None:
    for copy in _find(environment.prefix.resolve()):
        _clear(copy, environment)
