"""Operations that take many numbers together: reductions, products, windows and normalisations."""

import itertools

import cntk
import numpy
from rows import (
    BATCH,
    Case,
    Input,
    any_axis,
    any_shape,
    log_sum_exp,
    mostly_zeros,
    normal,
    pick,
    public,
    row,
)

REDUCTIONS = {
    "reduce_sum": numpy.sum,
    "reduce_mean": numpy.mean,
    "reduce_max": numpy.max,
    "reduce_min": numpy.min,
    "reduce_prod": numpy.prod,
    "reduce_log_sum_exp": log_sum_exp,
    "reduce_l1": lambda x, axis, keepdims: abs(x).sum(axis, keepdims=keepdims),
    "reduce_l2": lambda x, axis, keepdims: (x * x).sum(axis, keepdims=keepdims) ** 0.5,
    "reduce_sum_square": lambda x, axis, keepdims: (x * x).sum(axis, keepdims=keepdims),
}


def add_reduction(name, formula):
    draw = mostly_zeros if name == "reduce_prod" else normal

    @row(name)
    def over_static_axes(random):
        shape = any_shape(random, 2) + (pick(random, 3, 19),)
        axis = pick(random, None, any_axis(random, shape), (0, 2), (0, 1))
        keeps = axis is None or random.rand() < 0.7
        options = {} if keeps else {"keepdims": False}

        def reference(x):
            return formula(x, axis, keepdims=keeps and axis is not None)

        return Case(
            [Input(shape, draw)], lambda x: public(name)(x, axis, **options), reference, free=True
        )

    @row(name)
    def over_the_batch(random):
        def build(x):
            return x * public(name)(x, cntk.Axis.default_batch_axis())

        return Case(
            [Input(any_shape(random), draw)],
            build,
            lambda x: x * formula(x, 0, keepdims=True),
            BATCH,
            takes_sequences=False,
        )


for entry in REDUCTIONS.items():
    add_reduction(*entry)


def add_along_an_axis(name, formula, gradient):
    @row(name)
    def along_an_axis(random):
        shape = any_shape(random)
        axis = any_axis(random, shape)
        return Case(
            [shape],
            lambda x: public(name)(x, axis),
            lambda x: formula(x, axis),
            gradient=gradient,
            free=True,
        )


add_along_an_axis("argmax", lambda x, axis: numpy.expand_dims(x.argmax(axis), axis), False)
add_along_an_axis("argmin", lambda x, axis: numpy.expand_dims(x.argmin(axis), axis), False)
add_along_an_axis("softmax", lambda x, axis: numpy.exp(x - log_sum_exp(x, axis)), True)
add_along_an_axis("log_softmax", lambda x, axis: x - log_sum_exp(x, axis), True)


@row("softmax")
def of_the_whole_sample(random):
    return Case(
        [any_shape(random)], cntk.softmax, lambda x: numpy.exp(x - log_sum_exp(x)), free=True
    )


@row("hardmax")
def marks_the_largest(random):
    return Case(
        [any_shape(random)], cntk.hardmax, lambda x: x == x.max(), gradient=False, free=True
    )


@row("top_k")
def values_and_places(random):
    shape = any_shape(random, smallest=2)
    axis, k = any_axis(random, shape), pick(random, 1, 2)

    def build(x):
        values, places = cntk.top_k(x, k, axis).outputs
        return values + cntk.stop_gradient(places)

    def reference(x):
        return (-numpy.sort(-x, axis) + numpy.argsort(-x, axis)).take(range(k), axis)

    return Case([shape], build, reference)


@row("times")
def by_a_parameter(random):
    inner, outer = any_shape(random, 1, 2), any_shape(random, 1, 2)
    kept = any_shape(random, 0, 1)

    def build(x):
        return cntk.times(x, cntk.parameter(inner + outer, dtype=x.dtype, name="w"), len(outer))

    data = Input(kept + inner, mostly_zeros, can_be_sparse=len(kept + inner + outer) == 2)
    return Case([data], build, lambda x, w: numpy.tensordot(x, w, len(inner)), free=bool(kept))


@row("times")
def of_two_inputs(random):
    rows, inner, columns = any_shape(random, 3, 3)
    return Case([(rows, inner), (inner, columns)], cntk.times, numpy.dot)


@row("times_transpose")
def of_two_inputs_by_rows(random):
    rows, inner, columns = any_shape(random, 3, 3)
    return Case(
        [pick(random, (inner,), (rows, inner)), (columns, inner)],
        cntk.times_transpose,
        lambda x, y: x.dot(y.T),
    )


@row("times_transpose")
def by_a_parameters_rows(random):
    def build(x):
        return cntk.times_transpose(x, cntk.parameter((3, 5), dtype=x.dtype, name="w"))

    return Case([(5,)], build, lambda x, w: w.dot(x))  # for sparse input, CNTK refuses the gradient


def windows(x, kernel, stride=1, dilation=1):
    """Gives the array of [channel, window..., place in the window...]."""
    counts = [(size - (k - 1) * dilation - 1) // stride + 1 for size, k in zip(x.shape[1:], kernel)]
    steps = [step * stride for step in x.strides[1:]] + [step * dilation for step in x.strides[1:]]
    return numpy.lib.stride_tricks.as_strided(
        x, [len(x)] + counts + list(kernel), [x.strides[0]] + steps
    )


def convolved(x, w, stride=1, dilation=1):
    rank = x.ndim - 1
    axes = list(range(1, rank + 2)), [0] + list(range(rank + 1, 2 * rank + 1))
    return numpy.tensordot(w, windows(x, w.shape[2:], stride, dilation), axes)


def spread(x, w, stride):
    """The transposed convolution."""
    y = numpy.zeros(
        [w.shape[1]] + [(size - 1) * stride + k for size, k in zip(x.shape[1:], w.shape[2:])]
    )
    for place in itertools.product(*map(range, x.shape[1:])):
        window = tuple(slice(at * stride, at * stride + k) for at, k in zip(place, w.shape[2:]))
        y[(Ellipsis,) + window] += numpy.tensordot(x[(Ellipsis,) + place], w, 1)
    return y


@row("convolution")
def with_stride_and_dilation(random):
    stride, dilation = pick(random, 1, 2), pick(random, 1, 2)

    def build(x):
        w = cntk.parameter((3, 2, 2, 3), dtype=x.dtype, name="w")
        return cntk.convolution(
            w, x, (2, stride, stride), auto_padding=[False], dilation=(1, dilation, dilation)
        )

    return Case([(2, 5, 7)], build, lambda x, w: convolved(x, w, stride, dilation))


@row("convolution")
def along_a_bare_vector(random):
    size = pick(random, 2, 3, 6)
    if cntk.use_default_device() != cntk.cpu():
        return None  # cuDNN refuses it with an error

    def build(x):
        return cntk.convolution(
            cntk.parameter((2, size), dtype=x.dtype, name="w"), x, auto_padding=[False]
        )

    return Case([(6,)], build, lambda x, w: convolved(x[None], w[:, None]).ravel())


@row("convolution_transpose")
def with_a_stride(random):
    stride = pick(random, 1, 2)

    def build(x):
        w = cntk.parameter((2, 3, 2, 3), dtype=x.dtype, name="w")
        return cntk.convolution_transpose(w, x, (stride, stride), auto_padding=[False])

    return Case([(2, 3, 4)], build, lambda x, w: spread(x, w, stride))


@row("pooling")
def of_either_kind(random):
    kind, formula = pick(random, (cntk.MAX_POOLING, numpy.max), (cntk.AVG_POOLING, numpy.mean))
    stride = pick(random, 1, 2)
    return Case(
        [(2, 5, 6)],
        lambda x: cntk.pooling(x, kind, (2, 3), (stride, stride)),
        lambda x: formula(windows(x, (2, 3), stride), (3, 4)),
        free=True,
    )


def unpooled(values, image):
    def widened(x):
        return x.repeat(2, 1).repeat(2, 2)

    return widened(values) * (image == widened(windows(image, (2, 2), 2).max((3, 4))))


@row("unpooling")
def to_the_maxima(random):
    def build(values, image):
        return cntk.unpooling(values, image, cntk.MAX_UNPOOLING, (2, 2), (2, 2))

    return Case([(2, 2, 3), Input((2, 4, 6), has_gradient=False)], build, unpooled)


@row("roipooling")
def of_boxes_that_leave_a_tall_image(random):
    margin = 4

    def regions(_, shape):
        return numpy.zeros(shape) + [[-1, -1, 2, 2], [1, 5, 4, 8], [-4, 2, -1, 5], [-2, 4, 1, 7]]

    def reference(x, boxes):
        wide = numpy.pad(x, [(0, 0)] + [(margin, margin)] * 2, "constant", constant_values=-1e9)
        parts = [
            wide[:, top : bottom + 1, left : right + 1]
            for left, top, right, bottom in boxes.astype(int) + margin
        ]
        maxima = numpy.array([windows(part, (2, 2), 2).max((3, 4)) for part in parts])
        return numpy.where(maxima > -1e9, maxima, 0)

    inputs = [(2, 8, 4), Input((4, 4), regions, False)]
    return Case(
        inputs, lambda x, boxes: cntk.roipooling(x, boxes, cntk.MAX_POOLING, (2, 2), 1), reference
    )


@row("roipooling")
def of_two_regions(random):
    def regions(_, shape):  # left, top, right and bottom
        return numpy.zeros(shape) + [[0, 0, 3, 3], [2, 1, 5, 4]]

    def reference(x, boxes):
        parts = [
            x[:, top : bottom + 1, left : right + 1]
            for left, top, right, bottom in boxes.astype(int)
        ]
        return numpy.array([windows(part, (2, 2), 2).max((3, 4)) for part in parts])

    inputs = [(2, 6, 6), Input((2, 4), regions, False)]
    return Case(
        inputs, lambda x, boxes: cntk.roipooling(x, boxes, cntk.MAX_POOLING, (2, 2), 1), reference
    )


@row("local_response_normalization")
def across_channels(random):
    def reference(x):  # as in Caffe and ONNX, alpha is divided by the window's size
        sums = numpy.array([(x[max(0, n - 1) : n + 2] ** 2).sum(0) for n in range(len(x))])
        return x / (2 + 0.75 / 3 * sums) ** 0.5

    return Case(
        [(4, 2, 3)], lambda x: cntk.local_response_normalization(x, 1, 2, 0.75, 0.5), reference
    )


@row("mean_variance_normalization")
def by_channel_or_across(random):
    across, scales = random.rand(2) < 0.5
    axes = None if across else (1, 2)

    def reference(x):
        return (x - x.mean(axes, keepdims=True)) / (
            x.std(axes, keepdims=True) + 2**-10 if scales else 1
        )

    return Case(
        [(2, 3, 4)],
        lambda x: cntk.mean_variance_normalization(x, 2**-10, bool(across), bool(scales)),
        reference,
    )


def normalised(x, axes, scale, bias):
    return (x - x.mean(axes, keepdims=True)) / numpy.sqrt(
        x.var(axes, keepdims=True) + 1e-5
    ) * scale + bias


@row("batch_normalization")
def in_training(random):
    def build(x):
        scale, bias = (cntk.parameter(2, dtype=x.dtype, name=name) for name in ("scale", "bias"))
        mean, variance, count = (cntk.constant(0, shape, x.dtype) for shape in (2, 2, ()))
        return cntk.batch_normalization(x, scale, bias, mean, variance, True, running_count=count)

    def reference(x, scale, bias):
        return normalised(x, (0, 2, 3), scale[:, None, None], bias[:, None, None])

    return Case([(2, 3, 4)], build, reference, BATCH, training=True)


@row("batch_normalization")
def frozen(random):
    def build(x):
        scale, bias = (cntk.parameter(3, dtype=x.dtype, name=name) for name in ("scale", "bias"))
        mean, variance, count = (
            cntk.constant(value, shape, x.dtype) for value, shape in ((1, 3), (4, 3), (99, ()))
        )
        return cntk.batch_normalization(
            x, scale, bias, mean, variance, False, numpy.inf, numpy.inf, running_count=count
        )

    return Case(
        [(3,)],
        build,
        lambda x, scale, bias: (x - 1) / (4 + 1e-5) ** 0.5 * scale + bias,
        training=True,
    )
