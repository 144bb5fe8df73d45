"""Puts a function of ours around one of CNTK's."""

import functools
import sys
import types

import _cntk_py
from cntk import cntk_py

MYPY = False
if MYPY:
    from typing import Any, Callable, Tuple


def _owner_and_attribute(name):
    # type: (str) -> Tuple[Any, str]
    parts = name.split(".")
    return functools.reduce(getattr, parts[1:-1], sys.modules[parts[0]]), parts[-1]


def _around(original, wrapper):
    # type: (Any, Callable[..., Any]) -> Any
    if isinstance(original, staticmethod):
        return staticmethod(_around(original.__func__, wrapper))
    if isinstance(original, property):
        return property(_around(original.fget, wrapper), doc=original.__doc__)

    def replacement(*arguments, **options):
        # type: (Any, Any) -> Any
        return wrapper(original, *arguments, **options)

    # By these a pickle finds the function again. Not every kind of function has them all.
    names = [
        each
        for each in ("__module__", "__qualname__", "__name__", "__doc__")
        if hasattr(original, each)
    ]
    return functools.update_wrapper(replacement, original, names, ())


def _replace_swigs_copies(name, replacement):
    # type: (str, Any) -> None
    """SWIG binds a function, and a static method, to a name of its own as it is imported."""
    owner, _, method = name.partition("_")
    if hasattr(cntk_py, name):
        setattr(cntk_py, name, replacement)
        if isinstance(getattr(cntk_py, owner, None), type):
            setattr(getattr(cntk_py, owner), method, staticmethod(replacement))


def _replace_imported_copies(name, original, replacement):
    # type: (str, Any, Any) -> None
    for title, module in list(sys.modules.items()):
        if title.split(".")[0] == "cntk" and getattr(module, name, None) is original:
            setattr(module, name, replacement)


def wrap(name, wrapper):
    # type: (str, Callable[..., Any]) -> None
    owner, attribute = _owner_and_attribute(name)
    if owner is _cntk_py and not hasattr(owner, attribute):  # an earlier release
        return
    original = vars(owner)[attribute]
    replacement = _around(original, wrapper)
    setattr(owner, attribute, replacement)
    if owner is _cntk_py:
        _replace_swigs_copies(attribute, replacement)
    elif isinstance(owner, types.ModuleType):
        _replace_imported_copies(attribute, original, replacement)


def add(name, value):
    # type: (str, Any) -> None
    owner, attribute = _owner_and_attribute(name)
    setattr(owner, attribute, value)
