"""How a finished file takes the place of an earlier one.

Renaming it is safest. But that parts the name from the earlier file's owner, rights, other names
and readers. So it is renamed only where nobody could tell, and is otherwise copied in.
"""

import ctypes
import io
import os
import signal
import stat

from . import paths, windows_files

MYPY = False
if MYPY:
    from typing import Any

# While a file is being copied in, it starts with this, the name of its draft, and a null.
MARK = b"cntk-env is saving this file. Format 1. The draft: "
MOST_MARK_BYTES = 8192
BLOCK = 1 << 20
BINARY = getattr(os, "O_BINARY", 0)


def _has_attributes(name):
    # type: (str) -> bool
    """An access list is one of them. A new file gets its label from SELinux anyway."""
    names = ctypes.create_string_buffer(65536)
    size = ctypes.CDLL(None).listxattr(paths.as_bytes(name), names, ctypes.c_size_t(len(names)))
    return size > 0 and names.raw[:size] != b"security.selinux\0"


def _may_be_open(name):
    # type: (str) -> bool
    """Linux gives a lease only on a file that nobody else has open."""
    import fcntl

    try:
        with open(name, "rb") as stream:
            # Whoever opens it just now sends a signal, and the usual one would end the process.
            fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except EnvironmentError:
        return True
    return False


def make_like(file, place):
    # type: (str, str) -> bool
    """Gives the file the earlier one's mode. Tells whether a renaming would then go unnoticed."""
    if not os.path.lexists(place):
        return True
    new, old = os.lstat(file), os.lstat(place)
    if not stat.S_ISREG(old.st_mode) or old.st_nlink > 1:
        return False
    if (new.st_dev, new.st_uid, new.st_gid) != (old.st_dev, old.st_uid, old.st_gid):
        return False
    if paths.IS_WINDOWS:  # it refuses by itself to rename over a file that is open
        return windows_files.are_alike(file, place)
    if any(map(_has_attributes, (file, place))) or _may_be_open(place):
        return False
    if new.st_mode != old.st_mode:
        os.chmod(file, stat.S_IMODE(old.st_mode))
    return True


def draft_named_by(place):
    # type: (str) -> Any
    """Gives None unless a copy into that file has begun, and has not ended."""
    with open(place, "rb") as stream:
        start = stream.read(MOST_MARK_BYTES)
    if not start.startswith(MARK):
        return None
    return paths.from_bytes(start[len(MARK) :].split(b"\0")[0])


def _write(descriptor, at, data):
    # type: (int, int, bytes) -> None
    os.lseek(descriptor, at, os.SEEK_SET)
    while data:
        data = data[os.write(descriptor, data) :]


def _copy(source, descriptor, start, end):
    # type: (Any, int, int, int) -> None
    source.seek(start)
    for at in range(start, end, BLOCK):
        _write(descriptor, at, source.read(min(BLOCK, end - at)))
    os.fsync(descriptor)


def copy_in(file, place):
    # type: (str, str) -> None
    """At any moment, the place has the earlier content, or the new one, or names the file.

    What needs more room is written first, so on a full disk the earlier content can be put back.
    """
    mark, size = MARK + paths.to_bytes(os.path.abspath(file)) + b"\0", os.path.getsize(file)
    descriptor = os.open(place, os.O_RDWR | os.O_CREAT | BINARY, 0o666)
    with io.open(descriptor, "r+b", 0) as target, open(file, "rb") as source:
        earlier_size, earlier_start = os.fstat(descriptor).st_size, os.read(descriptor, len(mark))
        try:
            _write(descriptor, 0, mark)
            os.fsync(descriptor)
            _copy(source, descriptor, max(earlier_size, len(mark)), size)
        except EnvironmentError:
            target.truncate(earlier_size)
            _write(descriptor, 0, earlier_start)
            raise
        _copy(source, descriptor, len(mark), min(earlier_size, size))
        target.truncate(max(size, len(mark)))
        _copy(source, descriptor, 0, min(size, len(mark)))
        target.truncate(size)
