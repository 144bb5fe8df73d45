"""Changes a copy of an environment, which then takes its place in one step.

The copy is made of hard links, which is safe because installers replace files. They write the
copy's path into some, binaries among them, so that path has the length of the real one.
"""

import ctypes
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cntk_env.environments import registry
from cntk_env.environments.base import DRAFT
from cntk_env.errors import CntkEnvError

WRITTEN_IN_PLACE = ("history", "state", ".messages.txt", "easy-install.pth")
CURRENT_FOLDER, EXCHANGE, RENAMEAT2 = -100, 2, 316


def _files(folder: Path) -> Iterator[Path]:
    """Links to folders count as files."""
    for entry in os.scandir(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from _files(Path(entry.path))
        else:
            yield Path(entry.path)


def _identities(folder: Path) -> dict[Path, int]:
    return {path.relative_to(folder): path.lstat().st_ino for path in _files(folder)}


def _link(source: str, destination: str) -> None:
    with suppress(OSError):  # some file systems have no hard links
        if os.path.basename(source) not in WRITTEN_IN_PLACE:
            return os.link(source, destination)
    shutil.copy2(source, destination)


def _exchange(one: Path, other: Path) -> None:
    paths = CURRENT_FOLDER, os.fsencode(one), CURRENT_FOLDER, os.fsencode(other)
    if ctypes.CDLL(None).syscall(RENAMEAT2, *paths, EXCHANGE) != 0:  # NFS cannot do it in one step
        aside = other.with_name(other.name + ".before-upgrade")
        for source, destination in ((other, aside), (one, other), (aside, one)):
            source.rename(destination)


class Draft:
    """Use it while holding the state folder's lock."""

    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix
        if not os.access(prefix.parent, os.W_OK) or os.path.ismount(prefix):
            raise CntkEnvError(
                f"an upgrade works on a copy beside {prefix}, and none can be made there"
            )
        name = os.fsencode(prefix.name)
        # A dot hides it, where the name has room for one.
        hashes = (hashlib.sha256(name + bytes([n])).hexdigest() * 4 for n in range(256))
        places = (prefix.with_name(("." * (len(name) > 3) + x)[: len(name)]) for x in hashes)
        self.path = next(place for place in places if self._is_free(place))
        self._before: dict[Path, int] = {}

    def _is_free(self, place: Path) -> bool:
        is_left_over = (place / DRAFT).exists() and (place / DRAFT).read_bytes() == bytes(
            self.prefix
        )
        return place != self.prefix and (is_left_over or not os.path.lexists(place))

    def discard(self) -> None:
        """The mark goes last, so that this can be finished after a kill."""
        for entry in self.path.glob("*"):
            if entry.name != DRAFT:
                shutil.rmtree(
                    entry
                ) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
        shutil.rmtree(self.path, ignore_errors=True)
        registry.set_registered(self.path, False)

    def fill(self) -> None:
        self.discard()
        self.path.mkdir()
        (self.path / DRAFT).write_bytes(bytes(self.prefix))
        (self.prefix / DRAFT).unlink(missing_ok=True)
        self._before = _identities(self.prefix)
        shutil.copytree(self.prefix, self.path, True, copy_function=_link, dirs_exist_ok=True)

    def name_the_real_place(self) -> None:
        """Puts the environment's own path into what the installer has written."""
        old, new = bytes(self.path), bytes(self.prefix)
        for name, identity in _identities(self.path).items():
            path = self.path / name
            if self._before.get(name) == identity:  # it is still the same file
                continue
            if path.is_symlink():
                if old in (target := os.readlink(bytes(path))):
                    path.unlink()
                    os.symlink(target.replace(old, new), path)
            elif old in (content := path.read_bytes()):
                mode = path.stat().st_mode
                path.unlink()
                path.write_bytes(content.replace(old, new))
                path.chmod(mode)

    def take_its_place(self) -> None:
        """Files that the user has saved meanwhile come along."""
        (self.prefix / DRAFT).write_bytes(bytes(self.prefix))
        _exchange(self.path, self.prefix)
        (self.prefix / DRAFT).unlink()
        for name, identity in _identities(self.path).items():
            if self._before.get(name) != identity and name.suffix != ".pyc" and name != Path(DRAFT):
                (self.prefix / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).replace(self.prefix / name)
