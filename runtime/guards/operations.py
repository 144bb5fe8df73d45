"""Operations that CNTK's own functions put together wrongly."""

import warnings

import cntk
import numpy
from cntk import cntk_py
from cntk.internal import map_if_possible

from .wrapping import around_native

MYPY = False
if MYPY:
    from typing import Any


def _diagonal_of(pairs, shape):
    # type: (Any, Any) -> Any
    map_if_possible(pairs)
    if len(shape) != 2 or shape[0] < 2 or pairs.shape != (shape[0], shape[0]):
        return pairs
    own = pairs * cntk.constant(numpy.eye(shape[0], dtype=pairs.dtype))
    return cntk.reduce_sum(own, -1, name=pairs.name)


def _row_by_row(original, scores, *arguments):
    # type: (Any, Any, Any) -> Any
    """For the last axis, CNTK takes a matrix product, which pairs each row with every row's label.

    It does not when the same axis is counted from the other end.
    """
    given = list(arguments)
    shape = getattr(scores, "shape", ())
    if getattr(arguments[0], "is_sparse", False):  # only the product takes such labels
        return _diagonal_of(original(scores, *arguments), shape)
    for place, axis in enumerate(arguments):
        if (
            isinstance(axis, cntk_py.Axis)
            and axis == cntk_py.Axis(0)
            and numpy.prod(shape[:-1]) != 1
        ):
            given[place] = cntk_py.Axis(-len(shape))
    return original(scores, *given)


def _gather(original, indices, table, *more):
    # type: (Any, Any, Any, Any) -> Any
    """Along any axis but the first, CNTK puts the axes right only for a vector of indices."""
    if len(more) < 2 or len(indices.shape) == 1 or min(indices.shape + table.shape + (1,)) < 1:
        return original(indices, table, *more)
    place = (-1 - more[0].static_axis_index()) % len(table.shape)
    if not place:
        return original(indices, table, cntk_py.Axis(-1), more[1])
    gathered = original(cntk.reshape(indices, (-1,)), table, more[0], "")
    map_if_possible(gathered)
    shape = table.shape[:place] + indices.shape + table.shape[place + 1 :]
    return cntk.reshape(gathered, shape, name=more[1])


around_native("gather_op", _gather)
around_native("cross_entropy_with_softmax", _row_by_row)
around_native("classification_error", _row_by_row)
cntk.layers.blocks.warnings = warnings  # RNNUnit uses it
