"""A save writes whole files, or raises and leaves the earlier ones.

native/takeovers/saving.cpp is the other half.
"""

import ctypes
import errno
import os
import threading

from . import drafts, paths, signals
from .native_code import LIBRARY

MYPY = False
if MYPY:
    from typing import Any

WRITE_FILES = ctypes.PYFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_wchar_p)
SAVER = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_wchar_p, ctypes.c_void_p, ctypes.c_void_p)
_checkpoint = threading.local()  # it carries a failure past CNTK's C++


class SaveError(OSError, RuntimeError):
    """CNTK's own error for a file that it cannot open is a RuntimeError."""


class _NotWritten(Exception):
    """CNTK has an error of its own, which saving.cpp throws again."""


def _watched(write, name):
    # type: (Any, str) -> None
    """Has CNTK write under that name, and raises if any of its writes has failed."""
    LIBRARY.cntk_env_watch_writes()
    try:
        write(paths.for_cntk(name))
    finally:
        code = LIBRARY.cntk_env_end_watching()
        if code:
            raise OSError(code, os.strerror(code))


def _save_whole(given, write, is_new_file):
    # type: (Any, Any, bool) -> None
    if not paths.is_name(given):
        raise TypeError("%r is not the name of a file" % (given,))
    name = paths.for_python(given)
    is_written_into = os.path.exists(name) and not is_new_file
    try:
        if is_written_into and not os.path.isfile(name):  # a pipe or a device
            _watched(write, name)
        elif is_written_into and not os.access(name, os.W_OK):
            raise OSError(errno.EACCES, "the file is read-only")
        else:
            # A signal handler that saves too would wait for the lock of the drafts.
            signals.put_off(drafts.save, name, lambda draft: _watched(write, draft), is_new_file)
    except EnvironmentError as error:
        raise SaveError(error.errno, "%s; nothing was saved" % error.strerror, name)


def save(original, owner, name, *arguments):
    # type: (Any, Any, Any, Any) -> None
    _save_whole(name, lambda draft: original(owner, draft, *arguments), False)


def save_as_new_file(original, owner, name, *arguments):
    # type: (Any, Any, Any, Any) -> None
    _save_whole(name, lambda draft: original(owner, draft, *arguments), True)


def _save_for_cntk(name, write_files, job):
    # type: (str, int, int) -> bool
    def write(draft):
        # type: (str) -> None
        if not WRITE_FILES(write_files)(job, draft):
            raise _NotWritten()

    try:
        _save_whole(name, write, True)
    except BaseException as error:
        _checkpoint.failure = None if isinstance(error, _NotWritten) else error
        return False
    return True


_saver = SAVER(_save_for_cntk)


def take_checkpoints():
    # type: () -> None
    """With several workers, only the first saves, while CNTK has the others wait."""
    LIBRARY.cntk_env_save_checkpoints_with(_saver)


def _raising_the_cause(original, *arguments, **options):
    # type: (Any, Any, Any) -> Any
    _checkpoint.failure = None
    try:
        return original(*arguments, **options)
    except RuntimeError:
        failure, _checkpoint.failure = _checkpoint.failure, None
        if failure is None:
            raise
    raise failure


def save_checkpoint(original, trainer, name, *arguments):
    # type: (Any, Any, Any, Any) -> None
    _raising_the_cause(original, trainer, paths.for_cntk(name), *arguments)
