"""How a function of the back end is replaced, and how Keras's axes are CNTK's.

Keras counts the batch as axis 0. In CNTK a variable has no batch, and what is fed has it apart from
its shape.
"""

import argparse
import functools
import inspect
import sys

import cntk

MYPY = False
if MYPY:
    from typing import Any, List

K = sys.modules["keras.backend.cntk_backend"]  # type: Any
ORIGINAL = argparse.Namespace(**vars(K))


def public(function):
    # type: (Any) -> Any
    """Puts it into the back end, whose other functions then use it too."""
    original = getattr(ORIGINAL, function.__name__, None)
    if inspect.isfunction(original):  # so that help() shows what it does
        function.__doc__ = original.__doc__ or function.__doc__
    setattr(K, function.__name__, function)
    return function


def has_batch(x):
    # type: (Any) -> bool
    return bool(getattr(x, "dynamic_axes", None))


def whole(x):
    # type: (Any) -> Any
    """Makes the batch the first axis of the shape, so that the axes are Keras's."""
    return cntk.unpack_batch(x) if has_batch(x) else x


def rank_of(x):
    # type: (Any) -> int
    return len(x.shape) + len(getattr(x, "dynamic_axes", ()))


def static_axis(x, axis):
    # type: (Any, int) -> int
    """Gives a negative number for the batch."""
    return axis % rank_of(x) - (rank_of(x) - len(x.shape))


def listed(given):
    # type: (Any) -> List[Any]
    return list(given) if isinstance(given, (list, tuple)) else [given]


def also_for_variables(function):
    # type: (Any) -> Any
    """For a function that works only if its first operand has a batch."""

    @functools.wraps(function)
    def with_a_batch(x, *arguments, **options):
        # type: (Any, Any, Any) -> Any
        if has_batch(x):
            return function(x, *arguments, **options)
        result = cntk.unpack_batch(function(cntk.to_batch(x), *arguments, **options))
        return cntk.reshape(result, x.shape[:1] + result.shape[1:]) if x.shape[0] > 0 else result

    return with_a_batch
