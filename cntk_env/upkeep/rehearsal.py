"""Tries a change on a copy of an environment's packages, and then carries the difference over.

The copy is in the state folder, and holds no file but those that packages own. It is made of hard
links where it can be, which is safe because installers replace a file rather than write into it.
"""

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cntk_env import environments
from cntk_env.environments import registry, replacement
from cntk_env.environments.base import COPY_MARK, Environment
from cntk_env.errors import CntkEnvError
from cntk_env.state.home import LockedHome
from cntk_env.system import files, trees
from cntk_env.upkeep.relocating import relocated

FOLDER, RECORDS = "rehearsal", "conda-meta"


def _link(source: Path, destination: Path) -> None:
    with suppress(OSError):  # it is on another file system, or is another user's
        if not source.is_symlink():
            return os.link(source, destination)
    shutil.copy2(source, destination, follow_symlinks=False)


def _is_compiled(name: Path) -> bool:
    return name.suffix == ".pyc"


class Rehearsal:
    def __init__(self, real: Environment, path: Path) -> None:
        self.prefix, self.path = real.prefix.resolve(), path
        self._mounts = trees.mounts_in(self.prefix) - {self.prefix}
        self._listed = real.package_files()
        self._owned = {name for name in self._listed if not self._is_mounted(name)}
        self._before: dict[Path, tuple[int, int, int]] = {}

    def _is_mounted(self, name: Path) -> bool:
        return any((self.prefix / name).is_relative_to(mount) for mount in self._mounts)

    def _identities(self) -> dict[Path, tuple[int, int, int]]:
        found = ((path, path.lstat()) for _, entries in trees.walk(self.path) for path in entries)
        return {p.relative_to(self.path): (s.st_ino, s.st_mtime_ns, s.st_size) for p, s in found}

    def fill(self) -> None:
        self.path.mkdir()
        (self.path / COPY_MARK).write_bytes(bytes(self.prefix))
        for name in self._owned:
            source, copy = self.prefix / name, self.path / name
            if source.is_symlink() or source.is_file():
                copy.parent.mkdir(parents=True, exist_ok=True)
                # conda does write into its history.
                (shutil.copy if name.parts[0] == RECORDS else _link)(source, copy)
        self._before = self._identities()

    def _prepare(self, name: Path, waiting: Path) -> None:
        """Python itself corrects the path in a compiled module."""
        source = self.path / name
        if source.is_symlink():
            waiting.symlink_to(os.readlink(source).replace(str(self.path), str(self.prefix)))
            return
        content = b"" if _is_compiled(name) else source.read_bytes()
        corrected = relocated(content, self.path, self.prefix)
        if corrected == content:
            _link(source, waiting)
        else:
            waiting.write_bytes(corrected)
            shutil.copymode(source, waiting)

    def _correct_hashes(self, record_file: Path, waiting: dict[Path, Path]) -> None:
        """`conda doctor` compares a file that names the environment with this hash."""
        record = files.read_json(record_file)
        for entry in record.get("paths_data", {}).get("paths", []):
            file = waiting.get(Path(entry["_path"]))
            if entry.get("sha256_in_prefix") not in (None, entry.get("sha256")) and file:
                entry["sha256_in_prefix"] = files.sha256(file) if file.is_file() else None
        files.write_json(record_file, record)

    def _require_room(self, name: Path) -> None:
        """Refuses now what would stop the renaming later, when half of the files have arrived."""
        path, ours = self.prefix / name, self.prefix / replacement.INCOMING
        folder = next(each for each in path.parents if os.path.lexists(each))
        if not folder.is_dir() or (path.is_dir() and not path.is_symlink()):
            raise CntkEnvError(f"a package has a file at {path}, where a folder is, or the reverse")
        if self._is_mounted(name) or folder.stat().st_dev != ours.stat().st_dev:
            raise CntkEnvError(f"a package has a file at {path}, and that is on another mount")
        if not os.access(folder, os.W_OK):
            raise CntkEnvError(f"a package has a file at {path}, and {folder} is read-only")

    def _gather(self, changed: list[Path], owned_after: set[Path]) -> dict[Path, Path]:
        """Returns each new file that the environment is to get, with the place where it waits."""
        waiting: dict[Path, Path] = {}
        in_the_way = []
        for name in changed:
            path, place = self.prefix / name, replacement.place_for(self.prefix, len(waiting))
            is_taken = os.path.lexists(path) and name not in self._owned and not _is_compiled(name)
            # What no package lists is Python's cache, or was made by a package's post-link script.
            if name not in owned_after and (is_taken or _is_compiled(name)):
                continue
            self._prepare(name, place)
            if not is_taken:
                self._require_room(name)
                waiting[name] = place
                continue
            if not _are_equal(path, place):
                in_the_way.append(path)
            place.unlink()
        if in_the_way:
            names = "".join(f"\n  {path}" for path in in_the_way[:10])
            raise CntkEnvError(f"the new packages need these places; move your files away:{names}")
        return waiting

    def carry_over(self) -> None:
        after, owned_after = self._identities(), environments.at(self.path).package_files()
        changed = [name for name, identity in after.items() if self._before.get(name) != identity]
        # A module arrives before the one that imports it anew, and the records come last.
        changed.sort(key=lambda name: (name.parts[0] == RECORDS, name in self._before, name))
        gone = sorted(self._before.keys() - after.keys())
        try:
            waiting = self._gather(changed, owned_after)
            for name in gone:
                self._require_room(name)
            for name in waiting:
                if name.match(f"{RECORDS}/*-*-*.json"):
                    self._correct_hashes(waiting[name], waiting)
            if environments.at(self.prefix).package_files() != self._listed:
                raise CntkEnvError("conda or pip has changed its packages meanwhile; try again")
            replacement.commit(self.prefix, waiting, gone)
        finally:
            replacement.settle(self.prefix)


def _are_equal(one: Path, other: Path) -> bool:
    if one.is_symlink() or other.is_symlink():
        return one.is_symlink() and other.is_symlink() and one.readlink() == other.readlink()
    return filecmp.cmp(one, other, shallow=False)


@contextmanager
def rehearsal_of(home: LockedHome, environment: Environment) -> Iterator[Rehearsal]:
    """Hold the environment's lock too."""
    work = (home / "work").resolve()
    # Its path is at least as long as the real one, for which it makes room in the binaries.
    length = len(bytes(environment.prefix.resolve())) - len(bytes(work)) - 1

    def clear() -> None:
        for path in work.glob(f"{FOLDER}*"):
            trees.delete(path)
            registry.set_registered(path, False)

    clear()
    try:
        rehearsal = Rehearsal(environment, work / FOLDER.ljust(length, "_"))
        rehearsal.fill()
        yield rehearsal
    finally:
        clear()
