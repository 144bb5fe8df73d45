"""Puts a function of ours around one of CNTK's."""

import functools

import _cntk_py
from cntk import cntk_py

MYPY = False
if MYPY:
    from typing import Any, Callable


def around(owner, name, wrapper):
    # type: (Any, str, Callable[..., Any]) -> None
    """The wrapper gets the original, and then its arguments."""
    stored = vars(owner)[name]
    original = stored.__func__ if isinstance(stored, staticmethod) else stored

    def replacement(*arguments, **options):
        # type: (Any, Any) -> Any
        return wrapper(original, *arguments, **options)

    functools.update_wrapper(replacement, original, ("__name__", "__doc__"), ())
    setattr(owner, name, replacement if original is stored else staticmethod(replacement))


def around_native(name, wrapper):
    # type: (str, Callable[..., Any]) -> None
    """Wraps a function of the extension's, and the copies that SWIG has made of it."""
    if not hasattr(_cntk_py, name):  # an earlier release
        return
    around(_cntk_py, name, wrapper)
    replacement, (owner, _, method) = getattr(_cntk_py, name), name.partition("_")
    if hasattr(cntk_py, name):
        setattr(cntk_py, name, replacement)
        if isinstance(getattr(cntk_py, owner, None), type):
            setattr(getattr(cntk_py, owner), method, staticmethod(replacement))


def first_line(error):
    # type: (Exception) -> str
    """CNTK's messages end with its C++ call stack."""
    return str(error).strip().split("\n")[0]
