"""Walking and deleting folders. Neither follows a link, nor enters what is mounted there."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cntk_env.system import host

TRASH = ".cntk-env-trash"


def mounts_in(folder: Path) -> set[Path]:
    """Lists the mount points at or below the folder, spelled as the folder is."""
    real = folder.resolve()
    return {folder / x.relative_to(real) for x in host.mount_points() if x.is_relative_to(real)}


def walk(top: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Gives each folder, after those inside it, with all its entries that are not entered."""
    mounts = mounts_in(top)

    def visit(folder: Path) -> Iterator[tuple[Path, list[Path]]]:
        others = []
        with suppress(OSError):  # it cannot be read, or another process has just deleted it
            for entry in list(os.scandir(folder)):
                path = Path(entry.path)
                if host.is_plain_folder(entry) and path not in mounts:
                    yield from visit(path)
                else:
                    others.append(path)
        yield folder, others

    return visit(top)


def delete(top: Path) -> None:
    """Deletes a file or folder of ours. A mount in it stays, and so do the folders around that."""
    if top.is_symlink() or not top.is_dir():
        top.unlink(missing_ok=True)
        return
    mounts = mounts_in(top)
    if top in mounts:
        return
    for folder, entries in walk(top):
        make_writable(folder)
        for path in set(entries) - mounts:
            host.delete(path, top.parent / TRASH)
        with suppress(OSError):  # not empty
            folder.rmdir()


def make_writable(folder: Path) -> None:
    if not os.access(folder, os.W_OK):
        folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
