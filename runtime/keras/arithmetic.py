"""Functions of elements, reductions, products and losses."""

from __future__ import division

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
    from typing import Any, Tuple

for _class in (
    cntk.Function,
    cntk.variables.Variable,
    cntk.variables.Parameter,
    cntk.variables.Constant,
):
    _class.__pow__ = lambda x, power: cntk.pow(x, power)
    _class.__rpow__ = lambda x, base: cntk.pow(base, x)


@public
def cast(x, dtype):
    # type: (Any, Any) -> Any
    """CNTK has only floats, so a cast changes numbers and no type."""
    if not K.is_tensor(x) or not ("int" in str(dtype) or "bool" in str(dtype)):
        return x
    if "bool" in str(dtype):
        right = cntk.not_equal(x, 0)
    else:
        right = cntk.floor(cntk.relu(x)) - cntk.floor(cntk.relu(-x))
    result = either(UNMENDED, lambda: x, right)
    result._before_rounding = x if "int" in str(dtype) else result
    return result


@public
def gather(reference, indices):
    # type: (Any, Any) -> Any
    """It rounds by itself, and an embedding is exported by ids only if they come straight to it."""
    return ORIGINAL.gather(
        reference,
        vars(indices).get("_before_rounding", indices) if K.is_tensor(indices) else indices,
    )


@public
def round(x):
    # type: (Any) -> Any
    """A half goes to the even number."""
    up = cntk.round(x)
    is_odd_half = cntk.equal(up - x, 0.5) * (up - 2 * cntk.floor(up * 0.5))
    return either(UNMENDED, lambda: up, up - is_odd_half)


def _reduced(name, x, axis):
    # type: (str, Any, Any) -> Any
    """The result can be broadcast against x."""
    return K._reduce_on_axis(x, K._normalize_axis(axis, x), name)


def _without(x, axis, keepdims, kept):
    # type: (Any, Any, bool, Any) -> Any
    return K._remove_dims(kept, K._normalize_axis(axis, x), keepdims)


@public
def any(x, axis=None, keepdims=False):
    # type: (Any, Any, bool) -> Any
    return ORIGINAL.any(cntk.abs(x), axis, keepdims)


@public
def var(x, axis=None, keepdims=False):
    # type: (Any, Any, bool) -> Any
    return K.mean(cntk.square(x - _reduced("reduce_mean", x, axis)), axis, keepdims)


@public
def logsumexp(x, axis=None, keepdims=False):
    # type: (Any, Any, bool) -> Any
    largest = cntk.stop_gradient(_reduced("reduce_max", x, axis))
    return _without(
        x, axis, keepdims, largest + cntk.log(_reduced("reduce_sum", cntk.exp(x - largest), axis))
    )


@public
def l2_normalize(x, axis=None):
    # type: (Any, Any) -> Any
    squares = _reduced("reduce_sum", cntk.square(x), axis)
    right = x / cntk.sqrt(cntk.element_max(squares, 1e-12))
    return (
        either(UNMENDED, lambda: ORIGINAL.l2_normalize(x, axis), right) if axis is None else right
    )


@public
def softmax(x, axis=-1):
    # type: (Any, int) -> Any
    """Keras's own forgets the batch when it counts."""
    if static_axis(x, axis) < 0:
        return cntk.to_batch(cntk.softmax(whole(x), 0))
    if axis < 0 or not has_batch(x):
        return cntk.softmax(x, axis)
    return either(
        UNMENDED, lambda: ORIGINAL.softmax(x, axis), cntk.softmax(x, static_axis(x, axis))
    )


def _running(combine, neutral, x, axis):
    # type: (Any, float, Any, int) -> Any
    """Each round joins every element with the one twice as far back."""
    place = static_axis(x, axis)
    if place < 0 or x.shape[place] < 0:
        raise ValueError(
            "On CNTK, cumsum and cumprod need an axis of known size other than the batch"
        )
    size, distance = x.shape[place], 1
    while distance < size:
        pattern = [(distance * (each == place), 0) for each in range(len(x.shape))]
        earlier = cntk.pad(
            cntk.slice(x, place, 0, size - distance), pattern, constant_value=neutral
        )
        x, distance = combine(x, earlier), 2 * distance
    return x


@public
def cumsum(x, axis=0):
    # type: (Any, int) -> Any
    return _running(cntk.plus, 0, x, axis)


@public
def cumprod(x, axis=0):
    # type: (Any, int) -> Any
    return _running(cntk.element_times, 1, x, axis)


@public
def dot(x, y):
    # type: (Any, Any) -> Any
    if has_batch(y) and rank_of(y) == 2:  # then the batch is what is summed over
        return either(UNMENDED, lambda: ORIGINAL.dot(x, y), cntk.times(x, whole(y)))
    return ORIGINAL.dot(x, y)


@public
def batch_dot(x, y, axes=None):
    # type: (Any, Any, Any) -> Any
    if rank_of(x) == rank_of(y) == 2:
        return ORIGINAL.batch_dot(x, y, axes)
    if not has_batch(x) and not has_batch(y):
        return also_for_variables(lambda each: batch_dot(each, cntk.to_batch(y), axes))(x)
    if not rank_of(x) == rank_of(y) > 3:
        return ORIGINAL.batch_dot(x, y, axes)

    # All axes but the last two count matrices.
    last = rank_of(x) - 1
    of_x, of_y = (listed(axes) * 2)[:2] if axes is not None else (last, last - 1)
    left = x if of_x % rank_of(x) == last else cntk.swapaxes(x, -1, -2)
    right = y if of_y % rank_of(y) != last else cntk.swapaxes(y, -1, -2)
    products = cntk.times(*[K.reshape(each, (-1,) + each.shape[-2:]) for each in (left, right)])
    result = K.reshape(products, (-1,) + left.shape[:-1] + right.shape[-1:])
    return either(UNMENDED, lambda: ORIGINAL.batch_dot(x, y, axes), result)


@public
def normalize_batch_in_training(x, gamma, beta, reduction_axes, epsilon=1e-3):
    # type: (Any, Any, Any, Any, float) -> Tuple[Any, Any, Any]
    """Keras's own passes epsilon on as an axis."""
    axes = list(reduction_axes)
    mean = _reduced("reduce_mean", x, axes)
    variance = _reduced("reduce_mean", cntk.square(x - mean), axes)
    result = (x - mean) / cntk.sqrt(variance + epsilon)
    if gamma is not None:
        result *= cntk.reshape(gamma, mean.shape)
    if beta is not None:
        result += cntk.reshape(beta, mean.shape)
    return result, _without(x, axes, False, mean), _without(x, axes, False, variance)


@public
def binary_crossentropy(target, output, from_logits=False):
    # type: (Any, Any, bool) -> Any
    if from_logits:
        return cntk.softplus(output) - output * target
    return ORIGINAL.binary_crossentropy(target, output)


@public
def categorical_crossentropy(target, output, from_logits=False, axis=-1):
    # type: (Any, Any, bool, int) -> Any
    if not -1 <= axis < rank_of(output):
        raise ValueError(
            "Unexpected channels axis %d for an output of rank %d" % (axis, rank_of(output))
        )
    if from_logits:
        logarithms = output - logsumexp(output, axis, keepdims=True)
    else:
        shares = output / _reduced("reduce_sum", output, axis)
        logarithms = cntk.log(cntk.clip(shares, K.epsilon(), 1 - K.epsilon()))
    return -K.sum(target * logarithms, axis)


@public
def in_top_k(predictions, targets, k):
    # type: (Any, Any, int) -> Any
    chosen = cntk.reshape(cntk.one_hot(targets, predictions.shape[-1]), predictions.shape)
    of_target = cntk.reduce_sum(chosen * predictions, -1)
    return cntk.less(K.sum(cntk.greater(predictions, of_target), -1), k)


@public
def switch(condition, then_expression, else_expression):
    # type: (Any, Any, Any) -> Any
    branches = [
        x if K.is_tensor(x) or not callable(x) else x() for x in (then_expression, else_expression)
    ]
    if rank_of(condition) == 0 or (condition.shape == (1,) and not has_batch(condition)):
        return cntk.element_select(condition, *branches)
    return ORIGINAL.switch(condition, *branches)


@public
def arange(start, stop=None, step=1, dtype="int32"):
    # type: (Any, Any, Any, str) -> Any
    return K.constant(
        numpy.arange(*((start,) if stop is None else (start, stop, step))).astype(dtype)
    )
