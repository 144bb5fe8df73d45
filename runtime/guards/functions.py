"""A model can be pickled and copied, is freed when it is dropped, and shows its attributes."""

import ctypes
import os
import shutil
import tempfile

import cntk
from cntk import cntk_py

from . import native_code
from .wrapping import around_native

MYPY = False
if MYPY:
    from typing import Any

TAKE_CONTAINERS = ["as_block", "combine", "mean", "splice", "sum", "Evaluator_test_minibatch"]
TAKE_CONTAINERS += ["Function_clone", "Function_replace_placeholders", "Function_gradients"]
TAKE_CONTAINERS += ["Function__forward", "Function__backward", "Trainer_train_minibatch"]
TAKE_CONTAINERS += ["Trainer_train_minibatch_overload_for_minibatchdata"]
_library = native_code.library()


def _has_function(given):
    # type: (Any) -> bool
    if isinstance(given, dict):
        return any(isinstance(each, cntk_py.Function) for pair in given.items() for each in pair)
    return isinstance(given, (list, tuple, set)) and any(
        isinstance(each, cntk_py.Function) or (type(each) is tuple and _has_function(each))
        for each in given
    )


def _as_variables(given):
    # type: (Any) -> Any
    if isinstance(given, dict):
        return {_as_variables(key): _as_variables(value) for key, value in given.items()}
    if type(given) in (list, tuple, set):
        return type(given)(map(_as_variables, given))
    is_single = isinstance(given, cntk_py.Function) and len(cntk_py.Function.outputs(given)) == 1
    return cntk_py.Function.output(given) if is_single else given


def _with_variables(original, *given):
    # type: (Any, Any) -> Any
    """The extension makes a variable of a function in a container, and never frees its graph."""
    passed = [_as_variables(each) if _has_function(each) else each for each in given]
    result = original(*passed)
    for users, ours in zip(given, passed):
        if users is not ours and isinstance(users, dict):  # CNTK puts results in place of None
            users.update([(key, ours[_as_variables(key)]) for key in users if users[key] is None])
    return result


def _attributes(original, function):
    # type: (Any, Any) -> Any
    """See native/attributes.cpp."""
    if isinstance(function, cntk.ops.functions.UserFunction) or cntk_py.Function.is_composite(
        function
    ):
        return original(function)
    copy = cntk_py.Function.serialize(function)
    _library.cntk_env_name_axes(ctypes.c_void_p(int(copy.this)))
    return copy["attributes"] if "attributes" in copy.keys() else original(function)  # noqa: SIM118


def from_bytes(saved):
    # type: (bytes) -> Any
    """Pickles name this function, so it must keep its name and its module."""
    return cntk.load_model(bytearray(saved))


def _whole(function):
    # type: (Any) -> Any
    return function if function.is_composite else cntk.as_composite(function)


def _reduce(self):
    # type: (Any) -> Any
    folder = tempfile.mkdtemp()
    try:
        _whole(self).save(os.path.join(folder, "model"))
        with open(os.path.join(folder, "model"), "rb") as stream:
            return from_bytes, (stream.read(),)
    finally:
        shutil.rmtree(folder)


def _shallow_copy(self):
    # type: (Any) -> Any
    copy = object.__new__(type(self))
    vars(copy).update(vars(self))
    return copy


for _name in TAKE_CONTAINERS:
    around_native(_name, _with_variables)
if _library:
    around_native("Function_attributes", _attributes)
cntk.Function.__reduce__, cntk.Function.__copy__ = _reduce, _shallow_copy
cntk.Function.__deepcopy__ = lambda self, _: _whole(self).clone("clone")
