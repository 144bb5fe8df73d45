"""Loading: the right file is used, and an error names it and the cause."""

import functools
import os
import re
import threading

import cntk
from cntk.internal import _UDFDeserializeCallbackWrapper, is_byte_buffer

from . import drafts, file_kinds, paths
from .wrapping import around, around_native, first_line

MYPY = False
if MYPY:
    from typing import Any, Optional

_loading = threading.local()  # it holds why a Python layer could not be made


def _require(name, data, wanted):
    # type: (Any, Any, str) -> None
    fault = file_kinds.fault(data, wanted)
    if fault:
        raise RuntimeError("%s %s" % (name, fault))


def _require_of_file(name, wanted):
    # type: (Any, str) -> None
    drafts.complete(os.path.dirname(name))
    if os.path.isfile(name):  # a pipe can be read only once
        with file_kinds.contents(name) as data:
            _require(name, data, wanted)


def _naming_the_cause(name, load):
    # type: (Any, Any) -> Any
    _loading.failure = None
    try:
        return load()
    except (RuntimeError, ValueError) as error:
        if _loading.failure:
            error.args = ("%s %s" % (name, _loading.failure),)
        elif re.search(
            "Failed to parse|Required key|not found in the dictionary|rotobuf|actual type is None",
            str(error),
        ):
            error.args = ("%s %s (%s)" % (name, file_kinds.CUT_SHORT, first_line(error)),)
        else:
            error.args = ("%s cannot be loaded: %s" % (name, error),)
        raise


def _load(original, model, device=None, format=cntk.ModelFormat.CNTKv2):
    # type: (Any, Any, Any, Any) -> Any
    name, wanted = "the buffer", "onnx" if format == cntk.ModelFormat.ONNX else "model"
    if is_byte_buffer(model) and wanted == "model":
        _require(name, model, wanted)
    elif (
        paths.is_name(model)
        and not is_byte_buffer(model)
        and os.path.exists(paths.for_python(model))
    ):
        name = model = paths.for_python(model)
        _require_of_file(name, wanted)
    else:
        return original(model, device, format)
    return _naming_the_cause(name, lambda: original(model, device, format))


def _restore(suffixes, original, self, name):
    # type: (Any, Any, Any, Any) -> Any
    for suffix in suffixes:
        _require_of_file(paths.for_python(name) + suffix, "state" if suffix else "model")
    return _naming_the_cause(paths.for_python(name), lambda: original(self, paths.for_cntk(name)))


def _make_python_layer(original, self, inputs, name, dictionary):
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


def _with_name_first(original, *arguments):
    # type: (Any, Any) -> Any
    return original(*tuple(map(paths.for_cntk, arguments[:1])) + arguments[1:])


around(cntk.Function, "load", _load)
around(_UDFDeserializeCallbackWrapper, "__call__", _make_python_layer)
around_native("Function_restore", functools.partial(_restore, [""]))
around_native("Trainer_restore_from_checkpoint", functools.partial(_restore, ["", ".ckp"]))
around_native("TrainingSession_restore_from_checkpoint", functools.partial(_restore, ["", ".ckp"]))
for _name in ["Function_load", "Dictionary_load", "DictionaryValue_load", "start_profiler"]:
    around_native(_name, _with_name_first)
around_native("new_TensorBoardFileWriter", _with_name_first)
