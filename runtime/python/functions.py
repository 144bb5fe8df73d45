"""A model is freed when it is dropped, shows its attributes, and comes back from a pickle."""

import cntk
from cntk import cntk_py

from .native_code import LIBRARY, pointer_to
from .ties import tied, variables_of

MYPY = False
if MYPY:
    from typing import Any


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


def with_variables(original, *given):
    # type: (Any, Any) -> Any
    """The extension makes a variable of a function in a container, and never frees its graph."""
    passed = [_as_variables(each) if _has_function(each) else each for each in given]
    result = original(*passed)
    for users, ours in zip(given, passed):
        if users is not ours and isinstance(users, dict):  # CNTK puts results in place of None
            users.update([(key, ours[_as_variables(key)]) for key in users if users[key] is None])
    return result


def attributes(original, function):
    # type: (Any, Any) -> Any
    """See native/helpers/attributes.cpp."""
    is_users = isinstance(function, cntk.ops.functions.UserFunction)
    if is_users or cntk_py.Function.is_composite(function):
        return original(function)
    copy = cntk_py.Function.serialize(function)
    LIBRARY.cntk_env_name_axes(pointer_to(copy))
    return copy["attributes"] if "attributes" in copy.keys() else original(function)  # noqa: SIM118


def from_bytes(saved, identities=None, ties=None):
    # type: (bytes, Any, Any) -> Any
    """Pickles name this function, so it must keep its name and its module. See copies.py."""
    model = cntk.load_model(bytearray(saved))
    if not identities:
        return model
    return tied(model, [identities.get(each.uid, each) for each in variables_of(model)], ties)
