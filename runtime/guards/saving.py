"""A save writes whole files, or raises and leaves the earlier ones. See also native/saving.cpp."""

import ctypes
import errno
import os
import threading
from contextlib import contextmanager

import cntk

from . import drafts, file_kinds, native_code, paths
from .wrapping import around, around_native

MYPY = False
if MYPY:
    from typing import Any, Iterator

WRITE_FILES = ctypes.PYFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_wchar_p)
SAVER = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_wchar_p, ctypes.c_void_p, ctypes.c_void_p)
_library = native_code.library()
_checkpoint = threading.local()  # it carries a failure past CNTK's C++


class SaveError(OSError, RuntimeError):
    """CNTK's own error for a file that it cannot open is a RuntimeError."""


@contextmanager
def _naming(name):
    # type: (str) -> Iterator[None]
    try:
        yield
    except EnvironmentError as error:
        raise SaveError(error.errno, "%s; nothing was saved" % error.strerror, name)


@contextmanager
def _watched():
    # type: () -> Iterator[None]
    if not _library:
        yield
        return
    _library.cntk_env_watch_writes()
    try:
        yield
    finally:
        code = _library.cntk_env_end_watching()
        if code:
            raise OSError(code, os.strerror(code))


@contextmanager
def _whole(name):
    # type: (str) -> Iterator[str]
    """Gives CNTK the name to write under."""
    with _naming(name), drafts.draft_of(name) as draft:
        with _watched():
            yield paths.for_cntk(draft)
        for file in () if _library else filter(os.path.exists, (draft, draft + ".ckp")):
            if file_kinds.is_cut_short(file):  # only this can tell on Windows
                raise OSError(errno.EIO, "the file came out cut short, so the disk may be full")


def _save(original, owner, given, *arguments):
    # type: (Any, Any, Any, Any) -> None
    if not paths.is_name(given):
        raise TypeError("%r is not the name of a file" % (given,))
    name = paths.for_python(given)
    if os.path.exists(name) and not os.path.isfile(name):  # a pipe or a device
        with _naming(name), _watched():
            original(owner, paths.for_cntk(name), *arguments)
        return
    if os.path.exists(name) and not os.access(name, os.W_OK):
        raise SaveError(errno.EACCES, "the file is read-only; nothing was saved", name)
    with _whole(os.path.realpath(name) if os.path.islink(name) else name) as draft:
        original(owner, draft, *arguments)


class _NotWritten(Exception):
    """CNTK has an error of its own, which saving.cpp throws again."""


def _save_for_cntk(given, write_files, job):
    # type: (str, int, int) -> bool
    try:
        with _whole(paths.for_python(given)) as draft:
            if not WRITE_FILES(write_files)(job, draft):
                raise _NotWritten()
    except BaseException as error:
        _checkpoint.failure = None if isinstance(error, _NotWritten) else error
        return False
    return True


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


def _save_checkpoint(original, trainer, name, *arguments):
    # type: (Any, Any, Any, Any) -> None
    # Under Windows' mpiexec, the other ranks would go on before the files were in place.
    if _library or "PMI_RANK" in os.environ:
        _raising_the_cause(original, trainer, paths.for_cntk(name), *arguments)
        return
    with _whole(paths.for_python(name)) as draft:
        original(trainer, draft, *arguments)


def _new_checkpoint_config(original, name, *arguments):
    # type: (Any, Any, Any) -> Any
    """The session will look there for a checkpoint to go on from."""
    if paths.is_name(name):
        drafts.complete(os.path.dirname(paths.for_python(name)))
    return original(paths.for_cntk(name), *arguments)


for _name in ("Function_save", "Dictionary_save", "DictionaryValue_save", "save_as_legacy_model"):
    around_native(_name, _save)
around_native("Trainer_save_checkpoint", _save_checkpoint)
around_native("new_CheckpointConfig", _new_checkpoint_config)
around(cntk.train.TrainingSession, "train", _raising_the_cause)
if _library:
    _saver = SAVER(_save_for_cntk)
    _library.cntk_env_save_checkpoints_with(_saver)
