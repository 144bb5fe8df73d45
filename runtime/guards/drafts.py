"""Files that take their places together or not at all, whenever the process is killed.

They are written in a draft folder beside those places. Renaming that folder says that they are
whole. From then on, whoever next saves or loads there moves them in, if the writer did not live to.
"""

import errno
import os
import shutil
import socket
import stat
import sys
import tempfile
from contextlib import contextmanager

from . import paths

MYPY = False
if MYPY:
    from typing import Any, Iterator

WHOLE = ".whole-1"  # the number is the format's version
USER = 0 if paths.IS_WINDOWS else os.geteuid()


def _drafts_in(folder):
    # type: (str) -> str
    return os.path.join(folder, ".cntk-saving-%d" % USER)


@contextmanager
def _unless(*codes):
    # type: (int) -> Iterator[None]
    """Other processes, such as the ranks of one job, may be saving in the same folder."""
    try:
        yield
    except EnvironmentError as error:
        if error.errno not in codes:
            raise


def _replace(source, place):
    # type: (str, str) -> None
    if sys.version_info[0] > 2:
        os.replace(source, place)
        return
    if paths.IS_WINDOWS and os.path.exists(place):
        os.remove(place)
    os.rename(source, place)


def _remove_if_empty(folder):
    # type: (str) -> None
    with _unless(errno.ENOENT, errno.ENOTEMPTY, errno.EEXIST):
        os.rmdir(folder)


def _move_in(whole, folder):
    # type: (str, str) -> None
    with _unless(errno.ENOENT):
        for name in sorted(os.listdir(whole)):
            with _unless(errno.ENOENT):
                _replace(os.path.join(whole, name), os.path.join(folder, name))
    _remove_if_empty(whole)


def complete(folder):
    # type: (str) -> None
    """Moves in what a killed process had finished writing. In /tmp, that must be our own."""
    drafts = _drafts_in(folder)
    with _unless(errno.ENOENT, errno.ENOTDIR, errno.EACCES):
        if (
            os.lstat(drafts).st_uid == USER
            or not os.stat(folder or os.curdir).st_mode & stat.S_ISVTX
        ):
            for name in os.listdir(drafts):
                if name.endswith(WHOLE):
                    _move_in(os.path.join(drafts, name), folder)


def _hold(draft):
    # type: (str) -> Any
    """Returns a descriptor whose lock shows that the draft's writer lives, or None."""
    if paths.IS_WINDOWS:
        return None
    import fcntl

    descriptor = os.open(draft, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return descriptor
    except EnvironmentError:  # it is held, or the file system has no locks
        os.close(descriptor)
        return None


def _delete_abandoned(drafts, start):
    # type: (str, str) -> None
    """A folder's lock reaches no other machine. An empty draft may not be locked yet."""
    for name in os.listdir(drafts):
        draft = os.path.join(drafts, name)
        with _unless(errno.ENOENT):
            if name.startswith(start) and not name.endswith(WHOLE) and os.listdir(draft):
                descriptor = _hold(draft)
                if descriptor is not None:
                    shutil.rmtree(draft, True)
                    os.close(descriptor)


def _new_draft(folder):
    # type: (str) -> str
    drafts, start = _drafts_in(folder), socket.gethostname() + "@"
    with _unless(errno.EEXIST):
        os.makedirs(folder or os.curdir)
    for _ in range(100):  # another saver may remove the empty folder under us
        with _unless(errno.EEXIST):
            os.mkdir(drafts)
        with _unless(errno.ENOENT):
            _delete_abandoned(drafts, start)
            return tempfile.mkdtemp(prefix=start, dir=drafts)
    raise OSError(errno.EBUSY, "%s cannot be used" % drafts)


def _make_ready(file, place):
    # type: (str, str) -> None
    """Some file systems tell only at the fsync that they are full."""
    with open(file, "r+b") as stream:
        os.fsync(stream.fileno())
    if os.path.isdir(place):
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if os.path.exists(place):
        with _unless(errno.EPERM, errno.EOPNOTSUPP):
            shutil.copymode(place, file)


@contextmanager
def draft_of(name):
    # type: (str) -> Iterator[str]
    """Gives the name to write under. Files that are written beside that come along."""
    folder = os.path.dirname(name)
    complete(folder)
    draft = _new_draft(folder)
    descriptor = _hold(draft)
    try:
        yield os.path.join(draft, os.path.basename(name))
        written = os.listdir(draft)
        for each in written:
            _make_ready(os.path.join(draft, each), os.path.join(folder, each))
        os.rename(draft, draft + WHOLE)
        try:
            _move_in(draft + WHOLE, folder)
        except OSError:
            if len(os.listdir(draft + WHOLE)) == len(written):  # so the earlier files are all there
                os.rename(draft + WHOLE, draft)
            raise
    finally:
        shutil.rmtree(draft, True)
        _remove_if_empty(_drafts_in(folder))
        if descriptor is not None:
            os.close(descriptor)
