"""Finds and frees what the state folder can do without. All of it is made again when needed."""

import os
import shutil
import stat
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from cntk_env.channel.store import Store
from cntk_env.environments import locate, old_copies
from cntk_env.state.home import LockedHome
from cntk_env.system import trees

OLD_BUILDS = "old builds that no environment uses"
CACHES = {
    "conda's cache": ["pkgs"],
    "downloaded sources": ["sources"],
    "wheels": ["wheels"],
    "tools for tests and models": ["runners"],
    "logs and work folders": ["logs", "work"],
}


def _inside(folder: Path) -> list[Path]:
    """A folder that the user has linked or mounted in may hold the files of others."""
    if folder.is_symlink():
        return []
    mounts = trees.mounts_in(folder)
    kept = {*mounts, *(parent for mount in mounts for parent in mount.parents)}
    return [] if folder in mounts else sorted(set(folder.glob("*")) - kept)


def find(home: LockedHome) -> dict[str, list[Path]]:
    known = locate.everything(home)
    found = {
        what: [x for name in names for x in _inside(home / name)] for what, names in CACHES.items()
    }
    installed = {package.record_file.stem for each in known for package in each.packages.values()}
    superseded = Store(home / "channel").superseded()
    found[OLD_BUILDS] = [file for file in superseded if file.stem not in installed]
    return found


def _files(paths: Iterable[Path]) -> Iterator[os.stat_result]:
    for path in paths:
        yield path.lstat()
        if path.is_dir() and not path.is_symlink():
            yield from _files(path.iterdir())


def sizes(found: dict[str, list[Path]]) -> dict[str, int]:
    """A file that an environment links to stays on the disk, and so does not count."""
    links: Counter[int] = Counter()
    freed = dict.fromkeys(found, 0)
    for what, paths in found.items():
        for status in _files(paths):
            links[status.st_ino] += 1
            if links[status.st_ino] == status.st_nlink or stat.S_ISDIR(status.st_mode):
                freed[what] += status.st_size
    return freed


def free(home: LockedHome, found: dict[str, list[Path]]) -> None:
    """A folder is first moved away whole, since half of one would be taken for all of it."""
    Store(home / "channel").unlist(found[OLD_BUILDS])
    trash = Path(tempfile.mkdtemp(dir=home / "work"))
    for number, path in enumerate(path for paths in found.values() for path in paths):
        shutil.move(path, trash / str(number))
    trees.delete(trash)
    for environment in locate.everything(home):
        old_copies.clear(environment)
