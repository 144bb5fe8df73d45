"""What saving needs to ask of Windows."""

import ctypes
import errno
import os
import sys
from contextlib import contextmanager

MYPY = False
if MYPY:
    from typing import Any, Iterator

FOR_EVER, GOT, GOT_FROM_THE_DEAD = 0xFFFFFFFF, 0, 0x80
OWNER_GROUP_AND_ACCESS = 7
ARCHIVE = 0x20  # every new file has it
MOST_BYTES = 1 << 16
WRITING, DELETING, SHARING_ALL, IF_IT_EXISTS = 0x40000000, 0x10000, 7, 3


def _library(name):
    # type: (str) -> Any
    return vars(ctypes)["WinDLL"](name)


def _wide(name):
    # type: (Any) -> Any
    return ctypes.c_wchar_p(name.decode("mbcs") if isinstance(name, bytes) else name)


@contextmanager
def lock(folder, waits):
    # type: (str, bool) -> Iterator[bool]
    """Tells whether it has got the lock, which is known by the folder's last name alone.

    It is a mutex, since a folder in which a file is open cannot be renamed.
    """
    kernel32 = _library("kernel32")
    mutex = kernel32.CreateMutexW(None, False, _wide("Global\\" + os.path.basename(folder)))
    patience = ctypes.c_ulong(FOR_EVER if waits else 0)
    is_held = kernel32.WaitForSingleObject(mutex, patience) in (GOT, GOT_FROM_THE_DEAD)
    try:
        yield is_held
    finally:
        if is_held:
            kernel32.ReleaseMutex(mutex)
        kernel32.CloseHandle(mutex)


def _rights_of(name):
    # type: (str) -> Any
    found, size = ctypes.create_string_buffer(MOST_BYTES), ctypes.c_ulong()
    ask = _library("advapi32").GetFileSecurityW
    ask(_wide(name), OWNER_GROUP_AND_ACCESS, found, MOST_BYTES, ctypes.byref(size))
    return found.raw[: size.value], _library("kernel32").GetFileAttributesW(_wide(name)) | ARCHIVE


def are_alike(file, place):
    # type: (str, str) -> bool
    """It compares their owners, rights and attributes. Python 2 does not see hard links."""
    return sys.version_info[0] > 2 and bool(_rights_of(file) == _rights_of(place))


def allows(access, name):
    # type: (int, str) -> bool
    """Tells whether the file's rights, and the programs that have it open, allow that access."""
    kernel32 = _library("kernel32")
    handle = kernel32.CreateFileW(_wide(name), access, SHARING_ALL, None, IF_IT_EXISTS, 0, None)
    return bool(handle != -1 and kernel32.CloseHandle(handle))


def require_replaceable(name):
    # type: (str) -> None
    if os.path.exists(name) and not (allows(WRITING, name) or allows(DELETING, name)):
        why = "%s is protected, or open in another program" % os.path.basename(name)
        raise OSError(errno.EACCES, why)
