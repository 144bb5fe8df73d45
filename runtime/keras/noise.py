"""Random numbers and dropout."""

from __future__ import division

import threading

import cntk
import numpy

from .backend import ORIGINAL, K, has_batch, public

MYPY = False
if MYPY:
    from typing import Any

DRAWS_FOR_TRUNCATION = 4  # all of them are too far out four times in a million
_context = threading.local()


def _seed(given):
    # type: (Any) -> Any
    return numpy.random.randint(1, 10**7) if given is None else given


@public
def shape(x):
    # type: (Any) -> Any
    """The size of the batch is None in it. A random shape with None takes the batch of this x."""
    if has_batch(x):
        _context.measured = x
    return ORIGINAL.shape(x)


def _carrier(x, sizes):
    # type: (Any, Any) -> Any
    """Gives a tensor with the batch of x and these sizes, of which an open one is that of x."""
    sizes = tuple(cntk.FreeDimension if each is None else int(each) for each in sizes)
    if sizes == x.shape:
        return x
    if len(sizes) == len(x.shape) and all(
        size in (1, other) for size, other in zip(sizes, x.shape)
    ):
        return cntk.reduce_max(
            x, [axis for axis, size in enumerate(sizes) if size != x.shape[axis]]
        )
    if min(sizes + (1,)) < 0:
        raise ValueError("On CNTK, the open sizes of random numbers must be those of a tensor")
    one_number = cntk.reshape(cntk.reduce_max(x, cntk.Axis.all_static_axes()), ())
    return one_number + cntk.constant(0, sizes, x.dtype)


def _is_open(sizes):
    # type: (Any) -> bool
    if not any(each is None or each < 0 for each in sizes):
        return False
    if sizes[0] is not None or not hasattr(_context, "measured"):
        raise ValueError("On CNTK, an open shape of random numbers must start with K.shape(x)[0]")
    return True


def _like(draw, sizes, seed, **options):
    # type: (Any, Any, Any, Any) -> Any
    x = _context.measured
    return cntk.stop_gradient(
        draw(_carrier(x, sizes[len(x.dynamic_axes) :]), seed=_seed(seed), **options)
    )


@public
def random_normal(shape, mean=0.0, stddev=1.0, dtype=None, seed=None):
    # type: (Any, float, float, Any, Any) -> Any
    if _is_open(shape):
        return _like(cntk.random.normal_like, shape, seed, mean=mean, scale=stddev)
    return ORIGINAL.random_normal(tuple(shape), mean, stddev, dtype, seed)


@public
def random_uniform(shape, minval=0.0, maxval=1.0, dtype=None, seed=None):
    # type: (Any, float, float, Any, Any) -> Any
    if _is_open(shape):
        return _like(cntk.random.uniform_like, shape, seed, low=minval, high=maxval)
    return ORIGINAL.random_uniform(tuple(shape), minval, maxval, dtype, seed)


@public
def random_binomial(shape, p=0.0, dtype=None, seed=None):
    # type: (Any, float, Any, Any) -> Any
    if _is_open(shape):
        return _like(cntk.random.bernoulli_like, shape, seed, mean=p)
    return ORIGINAL.random_binomial(tuple(shape), p, dtype, seed)


@public
def truncated_normal(shape, mean=0.0, stddev=1.0, dtype=None, seed=None):
    # type: (Any, float, float, Any, Any) -> Any
    """A variable that is made of it starts with the numbers that CNTK's initialiser draws."""
    seed = _seed(seed)
    drawn = cntk.clip(random_normal(shape, dtype=dtype or K.floatx(), seed=seed), -2, 2)
    for count in range(1, DRAWS_FOR_TRUNCATION + 1):
        other = random_normal(shape, dtype=dtype or K.floatx(), seed=seed + count * 10**7)
        drawn = cntk.element_select(cntk.less(cntk.abs(other), 2), other, drawn)
    result = drawn * stddev + mean
    result._draw_once = lambda: (
        ORIGINAL.truncated_normal(shape, 0, stddev, dtype, seed).value + mean
    )
    return result


@public
def variable(value, dtype=None, name=None, constraint=None):
    # type: (Any, Any, Any, Any) -> Any
    if isinstance(value, cntk.Function) and "_draw_once" in vars(value):
        value = value._draw_once()
    if "int" in str(dtype):  # Keras's own takes float32, which an optimiser in float64 cannot use
        dtype = K.floatx()
    return ORIGINAL.variable(value, dtype, name, constraint)


@public
def dropout(x, level, noise_shape=None, seed=None):
    # type: (Any, float, Any, Any) -> Any
    """CNTK's own dropout is the fastest, but does nothing in a prediction."""
    usual = ORIGINAL.dropout(x, level)
    if noise_shape is None and vars(_context).get("is_for_training_only"):
        return usual if seed is None else cntk.dropout(x, level, seed)
    sizes, carrier = list(noise_shape if noise_shape is not None else K.int_shape(x)), x
    if has_batch(x) and noise_shape is not None:
        is_shared = sizes[0] == 1 or len(sizes) <= len(x.shape)
        carrier = _carrier(x, ([1] * len(x.shape) + sizes)[-len(x.shape) :])
        if is_shared:
            carrier = cntk.reduce_max(carrier, cntk.Axis.default_batch_axis())
    elif noise_shape is not None:
        carrier = _carrier(x, [1] * (len(x.shape) - len(sizes)) + sizes)
    kept = cntk.random.bernoulli_like(carrier, 1 - level, _seed(seed))
    return x * cntk.stop_gradient(kept * (1 / (1 - level)))


@public
def in_train_phase(x, alt, training=None):
    # type: (Any, Any, Any) -> Any
    before = vars(_context).get("is_for_training_only")
    phase = K.learning_phase() if training is None else training
    _context.is_for_training_only = K.is_tensor(phase)
    try:
        x = x if K.is_tensor(x) or not callable(x) else x()
    finally:
        _context.is_for_training_only = before
    return ORIGINAL.in_train_phase(x, alt, training)
