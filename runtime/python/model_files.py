"""Loading: the right file is used, and an error names it and the cause."""

import functools
import os
import re
import threading

import cntk
from cntk.internal import is_byte_buffer

from . import advice, drafts, file_kinds, paths

MYPY = False
if MYPY:
    from typing import Any, List, Optional

DAMAGED = "Failed to parse|Required key|not found in the dictionary|rotobuf|actual type is None"
MOST_TRIES = 10
_loading = threading.local()  # it holds why a Python layer could not be made


def is_loading():
    # type: () -> bool
    """A saved model must open, even with a part that could not be built today."""
    return bool(vars(_loading).get("depth"))


def _require(name, data, wanted):
    # type: (Any, Any, str) -> None
    fault = file_kinds.fault(data, wanted)
    if fault:
        raise RuntimeError("%s %s" % (name, fault))


def _naming_the_cause(name, load):
    # type: (Any, Any) -> Any
    depth = vars(_loading).get("depth", 0)
    try:
        _loading.failure, _loading.depth = None, depth + 1
        return load()
    except (RuntimeError, ValueError) as error:
        if _loading.failure:
            error.args = ("%s %s" % (name, _loading.failure),)
        elif re.search(DAMAGED, str(error)):
            error.args = ("%s %s (%s)" % (name, file_kinds.CUT_SHORT, advice.first_line(error)),)
        else:
            error.args = ("%s cannot be loaded: %s" % (name, error),)
        raise
    finally:
        _loading.depth = depth


def _load_once(name, kinds, load):
    # type: (str, List[Any], Any) -> Any
    with drafts.readable(name, [suffix for suffix, _ in kinds]) as found:
        for suffix, wanted in kinds:
            if wanted and os.path.isfile(found + suffix):  # a pipe can be read only once
                with file_kinds.contents(found + suffix) as data:
                    _require(name + suffix, data, wanted)
        if not os.path.exists(found):  # CNTK's own error says so
            return load(found)
        return _naming_the_cause(name, lambda: load(found))


def _state_of(name):
    # type: (str) -> Any
    return os.stat(name) if os.path.isfile(name) else None


def _was_written_into(name, before):
    # type: (str, Any) -> bool
    after = before and _state_of(name)
    is_same_file = after and after.st_ino == before.st_ino
    return bool(
        is_same_file and (after.st_mtime, after.st_size) != (before.st_mtime, before.st_size)
    )


def _load_file(given, kinds, load):
    # type: (Any, List[Any], Any) -> Any
    """The kinds are pairs of a suffix and what that file must be.

    A save copies into a file that is open, as it is while we read it. Then it is read again.
    """
    name = paths.for_python(given)
    for _ in range(MOST_TRIES):
        before = _state_of(name)
        try:
            result = _load_once(name, kinds, load)
            if not _was_written_into(name, before):
                return result
        except (RuntimeError, ValueError):
            if not _was_written_into(name, before):
                raise
    raise RuntimeError("%s cannot be loaded: another process keeps writing it" % name)


def load(original, model, device=None, format=cntk.ModelFormat.CNTKv2):
    # type: (Any, Any, Any, Any) -> Any
    wanted = "onnx" if format == cntk.ModelFormat.ONNX else "model"
    if is_byte_buffer(model) and wanted == "model":
        _require("the buffer", model, wanted)
        return _naming_the_cause("the buffer", lambda: original(model, device, format))
    if is_byte_buffer(model) or not paths.is_name(model):
        return original(model, device, format)

    def read(name):
        # type: (str) -> Any
        return original(name, device, format)

    if wanted == "onnx":
        from . import onnx_import  # few need it, and every start would pay

        return _load_file(model, [("", wanted)], functools.partial(onnx_import.load, read))
    return _load_file(model, [("", wanted)], read)


def _restore(kinds, original, self, name):
    # type: (List[Any], Any, Any, Any) -> Any
    return _load_file(name, kinds, lambda found: original(self, paths.for_cntk(found)))


restore_model = functools.partial(_restore, [("", "model")])
restore_checkpoint = functools.partial(_restore, [("", "model"), (".ckp", "state")])


def load_dictionary(original, name):
    # type: (Any, Any) -> Any
    return _load_file(name, [("", None)], lambda found: original(paths.for_cntk(found)))


def make_python_layer(original, self, inputs, name, dictionary):
    # type: (Any, Any, Any, str, Any) -> Any
    layer = "%s.%s" % (dictionary["module"], dictionary["class"])
    try:
        if not re.match(r"(?u)[\w.-]+\Z", layer):  # CNTK would run it as code
            raise ValueError("that is not the name of a class")
        return original(self, inputs, name, dictionary)
    except Exception as error:  # C++ passes on no more than "SWIG director method error"
        _loading.failure = "needs the Python layer %s, which failed: %r. %s" % (
            layer,
            error,
            "Make its module importable, or use cntk.register_udf_deserialize_callback",
        )
        raise


def with_name_first(original, *arguments):
    # type: (Any, Any) -> Any
    return original(*tuple(map(paths.for_cntk, arguments[:1])) + arguments[1:])
