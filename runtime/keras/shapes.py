"""Functions that move, pick or join elements."""

from __future__ import division

import functools

import cntk
import numpy

from .backend import (
    ORIGINAL,
    K,
    also_for_variables,
    has_batch,
    listed,
    public,
    rank_of,
    static_axis,
    whole,
)
from .habits import UNMENDED, either

MYPY = False
if MYPY:
    from typing import Any, List

for _name in ("batch_flatten", "local_conv1d", "local_conv2d"):
    public(also_for_variables(getattr(ORIGINAL, _name)))


@public
def bias_add(x, bias, data_format=None):
    # type: (Any, Any, Any) -> Any
    if has_batch(x) or rank_of(x) < 3:
        return ORIGINAL.bias_add(x, bias, data_format)
    return also_for_variables(ORIGINAL.bias_add)(x, bias, data_format)


@public
def expand_dims(x, axis=-1):
    # type: (Any, int) -> Any
    """Keras's own takes every negative axis for the last."""
    if axis >= -1:
        return ORIGINAL.expand_dims(x, axis)
    right = ORIGINAL.expand_dims(x, axis + rank_of(x) + 1)
    return either(UNMENDED, lambda: ORIGINAL.expand_dims(x, axis), right)


@public
def transpose(x):
    # type: (Any) -> Any
    if rank_of(x) < 2:
        return x
    if rank_of(x) == 2 and not has_batch(x):
        return ORIGINAL.transpose(x)
    right = cntk.transpose(whole(x), list(range(rank_of(x)))[::-1])
    return either(UNMENDED, lambda: ORIGINAL.transpose(x), right)


@public
def concatenate(tensors, axis=-1):
    # type: (List[Any], int) -> Any
    if tensors and static_axis(tensors[0], axis) < 0 and not K.has_seq_axis(tensors[0]):
        return cntk.to_batch(cntk.splice(*map(whole, tensors), axis=0))
    return ORIGINAL.concatenate(tensors, axis)


@public
def stack(x, axis=0):
    # type: (List[Any], int) -> Any
    axis %= rank_of(x[0]) + 1
    if axis == 0 and has_batch(x[0]):
        raise ValueError("On CNTK, stack cannot put an axis before the batch")
    return concatenate([ORIGINAL.expand_dims(each, axis) for each in x], axis)


@public
def tile(x, n):
    # type: (Any, Any) -> Any
    """Keras's own passes over a count for the batch."""
    result, counts = ORIGINAL.tile(x, n), listed(n)
    if has_batch(x) and len(counts) == rank_of(x) and counts[0] not in (None, 1):
        return concatenate([result] * counts[0], 0)
    return result


@public
def slice(x, start, size):
    # type: (Any, List[int], List[int]) -> Any
    for axis, (first, count) in enumerate(zip(start, size)):
        if first or count not in (-1, None):
            end = 0 if count in (-1, None) else first + count
            if static_axis(x, axis) < 0:
                x = cntk.to_batch(cntk.slice(whole(x), 0, first, end))
            else:
                x = cntk.slice(x, static_axis(x, axis), first, end)
    return x


@public
def to_dense(tensor):
    # type: (Any) -> Any
    return (
        cntk.times(tensor, numpy.eye(tensor.shape[-1], dtype=tensor.dtype))
        if tensor.is_sparse
        else tensor
    )


def _stretched(x, axis, factor):
    # type: (Any, int, int) -> Any
    """As in TensorFlow 1, the new element i lies at i / factor."""
    place = static_axis(x, axis)
    size, last = x.shape[place], len(x.shape) - 1
    if size < 0:
        raise ValueError("On CNTK, bilinear resizing needs images of known size")
    wanted = numpy.arange(size * factor) / factor
    weights = [numpy.interp(wanted, numpy.arange(size), each) for each in numpy.eye(size)]
    result = cntk.times(cntk.swapaxes(x, place, last), numpy.array(weights, x.dtype))
    return cntk.swapaxes(result, place, last)


@public
def resize_images(x, height_factor, width_factor, data_format, interpolation="nearest"):
    # type: (Any, int, int, str, str) -> Any
    if interpolation != "bilinear":
        return ORIGINAL.resize_images(x, height_factor, width_factor, data_format, interpolation)
    rows = 2 if K.normalize_data_format(data_format) == "channels_first" else 1
    return _stretched(_stretched(x, rows, height_factor), rows + 1, width_factor)


def _elements(x):
    # type: (Any) -> List[Any]
    if has_batch(x) or x.shape[0] < 0:
        raise ValueError("On CNTK, map_fn, foldl and foldr cannot go along the batch")
    return [
        cntk.reshape(cntk.slice(x, 0, place, place + 1), x.shape[1:]) for place in range(x.shape[0])
    ]


@public
def map_fn(fn, elems, name=None, dtype=None):
    # type: (Any, Any, Any, Any) -> Any
    return stack([fn(each) for each in _elements(elems)])


@public
def foldl(fn, elems, initializer=None, name=None):
    # type: (Any, Any, Any, Any) -> Any
    return functools.reduce(fn, [initializer] * (initializer is not None) + _elements(elems))


@public
def foldr(fn, elems, initializer=None, name=None):
    # type: (Any, Any, Any, Any) -> Any
    return functools.reduce(fn, [initializer] * (initializer is not None) + _elements(elems)[::-1])
