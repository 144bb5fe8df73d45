"""The hidden folders in which files are written before they take their places.

Each user has one in a folder, for as long as it holds anything. In that, each save has a folder of
its own, whose name ends with what is left to do if the process is killed.
"""

import binascii
import errno
import os
import shutil
import socket
import stat
from contextlib import contextmanager

from . import paths, windows_files

MYPY = False
if MYPY:
    from typing import Any, Iterator, List

# The numbers are the formats' versions. A draft with neither ending is unfinished.
WHOLE = ".whole-1"  # its files are to be renamed into the folder
COPYING = ".copying-1"  # its file is being copied into the place that another file in it names
START = ".cntk-saving-"


@contextmanager
def unless(*codes):
    # type: (int) -> Iterator[None]
    """Other processes, such as the ranks of one job, may be saving in the same folder."""
    try:
        yield
    except EnvironmentError as error:
        if error.errno not in codes:
            raise


def home_in(folder):
    # type: (str) -> str
    return os.path.join(folder, "%s%d" % (START, 0 if paths.IS_WINDOWS else os.geteuid()))


def _is_trusted(home):
    # type: (str) -> bool
    """In a folder such as /tmp, someone else may have made it."""
    is_sticky = os.stat(os.path.dirname(home) or os.curdir).st_mode & stat.S_ISVTX
    return not is_sticky or os.lstat(home).st_uid == os.geteuid()


def drafts_in(folder):
    # type: (str) -> List[str]
    home = home_in(folder)
    with unless(errno.ENOENT, errno.ENOTDIR, errno.EACCES):
        if _is_trusted(home):
            return [os.path.join(home, name) for name in sorted(os.listdir(home))]
    return []


@contextmanager
def lock(folder, waits=True):
    # type: (str, bool) -> Iterator[bool]
    """Tells whether it has got the lock. Some file systems have none."""
    if paths.IS_WINDOWS:
        with windows_files.lock(folder, waits) as has_mutex:
            yield has_mutex
        return
    import fcntl

    descriptor, is_held = os.open(folder, os.O_RDONLY), False
    try:
        with unless(errno.EAGAIN, errno.EBADF, errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
            is_held = True
        yield is_held
    finally:
        if is_held:  # a forked child may have the descriptor too
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def remove_if_empty(folder):
    # type: (str) -> None
    """Windows refuses while another saver looks into it."""
    with unless(errno.ENOENT, errno.ENOTEMPTY, errno.EEXIST, *[errno.EACCES] * paths.IS_WINDOWS):
        os.rmdir(folder)


def _own_start():
    # type: () -> str
    return socket.gethostname() + "@"


def new_folder(home, ending=""):
    # type: (str, str) -> str
    """tempfile would make the path absolute, and the way from the root may be closed to us."""
    path = os.path.join(home, _own_start() + str(binascii.hexlify(os.urandom(8)).decode()) + ending)
    os.mkdir(path, 0o700)
    return path


def _delete_abandoned(folder):
    # type: (str) -> None
    """A draft is locked while its writer lives. But that lock reaches no other machine."""
    for draft in drafts_in(folder):
        if os.path.basename(draft).startswith(_own_start()) and not draft.endswith(
            (WHOLE, COPYING)
        ):
            with unless(errno.ENOENT), lock(draft, waits=False) as is_abandoned:
                if is_abandoned:
                    shutil.rmtree(draft, True)


class Draft(object):
    """A new folder, which is deleted at the end of a `with` unless it has been renamed."""

    def __init__(self, folder):
        # type: (str) -> None
        self.home = home_in(folder)
        for _ in range(100):  # another saver may remove the empty home under us
            with unless(errno.EEXIST):
                os.mkdir(self.home)
            with unless(errno.ENOENT):
                if not _is_trusted(self.home):
                    break
                with lock(self.home):
                    _delete_abandoned(folder)
                    self.path = new_folder(self.home)
                    self._lock = lock(self.path)
                    self._lock.__enter__()
                return
        raise OSError(errno.EBUSY, "%s cannot be used" % self.home)

    def __enter__(self):
        # type: () -> Draft
        return self

    def __exit__(self, *_):
        # type: (Any) -> None
        shutil.rmtree(self.path, True)
        self._lock.__exit__(None, None, None)
        remove_if_empty(self.home)
