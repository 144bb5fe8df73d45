"""Convolutions and poolings. Inside, images have their channels first."""

import functools

import cntk
import numpy

from .backend import K, also_for_variables, listed, public
from .habits import TENSORFLOWS_PADDING, UNMENDED, has_for_good

MYPY = False
if MYPY:
    from typing import Any, List, Tuple


def _for_each_axis(given, rank):
    # type: (Any, int) -> Tuple[int, ...]
    return tuple(listed(given) * rank)[:rank]


def _spans(kernel, dilations):
    # type: (Any, Any) -> List[int]
    return [(size - 1) * gap + 1 for size, gap in zip(kernel, dilations)]


def _pads(sizes, spans, strides, padding, is_always_needed=False):
    # type: (Any, Any, Any, str, bool) -> Any
    """Gives what to add before and after each axis, or None where CNTK's own padding is right.

    CNTK centres the windows on the image. TensorFlow starts at its edge, unless they reach past it.
    """
    if not K._preprocess_border_mode(padding):
        return None
    if any(size < 0 and stride > 1 for size, stride in zip(sizes, strides)):
        if has_for_good(TENSORFLOWS_PADDING):
            raise ValueError(
                'On CNTK, padding="same" with strides can be as in TensorFlow only for images of '
                "known size. Give the model an input shape without None."
            )
        return None
    rests = [(size - 1) % stride for size, stride in zip(sizes, strides)]
    befores = [(span - 1) // 2 - rest // 2 for span, rest in zip(spans, rests)]
    of_tensorflow = [max(span - 1 - rest, 0) // 2 for span, rest in zip(spans, rests)]
    if befores != of_tensorflow and has_for_good(TENSORFLOWS_PADDING):
        befores = of_tensorflow
    elif not is_always_needed and not any(0 < size < span for size, span in zip(sizes, spans)):
        return None
    return [(before, span - 1 - rest - before) for before, span, rest in zip(befores, spans, rests)]


def _padded(x, pads, value=0.0):
    # type: (Any, List[Tuple[int, int]], float) -> Any
    """A negative pad cuts."""
    pattern = [(0, 0)] + [(max(before, 0), max(after, 0)) for before, after in pads]
    if numpy.any(pattern):
        x = cntk.pad(x, pattern, constant_value=value)
    for axis, (before, after) in enumerate(pads, 1):
        if min(before, after) < 0:
            x = cntk.slice(x, axis, max(-before, 0), min(after, 0))
    return x


def _for_images(function):
    # type: (Any) -> Any
    """The function gets and gives channels first, and takes no data format."""

    @also_for_variables
    def in_any_format(x, data_format, *arguments):
        # type: (Any, Any, Any) -> Any
        if K.normalize_data_format(data_format) == "channels_first":
            return function(x, *arguments)
        others = list(range(len(x.shape) - 1))
        result = function(cntk.transpose(x, [len(others)] + others), *arguments)
        return cntk.transpose(result, [axis + 1 for axis in others] + [0])

    return in_any_format


def _filters_first(kernel):
    # type: (Any) -> Any
    rank = len(kernel.shape) - 2
    return cntk.transpose(kernel, [rank + 1, rank] + list(range(rank)))


def _slide(x, filters, strides, padding, dilations, groups=1):
    # type: (Any, Any, Any, str, Any, int) -> Any
    rank = len(x.shape) - 1
    strides, dilations = _for_each_axis(strides, rank), _for_each_axis(dilations, rank)
    spans, is_dilated = _spans(filters.shape[2:], dilations), max(dilations) > 1
    is_uneven = padding == "same" and any(span % 2 == 0 for span in spans)
    if is_uneven and is_dilated and has_for_good(UNMENDED):
        spans, dilations = filters.shape[2:], (1,) * rank  # only a GPU took it, and did not dilate
    is_beyond_a_gpu = is_uneven and (is_dilated or groups > 1)
    pads = _pads(x.shape[1:], spans, strides, padding, is_beyond_a_gpu)
    is_padded = [False] + [padding == "same" and not pads] * rank
    x = _padded(x, pads) if pads else x
    return cntk.convolution(
        filters, x, strides, auto_padding=is_padded, dilation=(1,) + dilations, groups=groups
    )


@_for_images
def _convolve(x, kernel, strides, padding, dilations):
    # type: (Any, Any, Any, str, Any) -> Any
    if padding == "causal":
        (span,) = _spans(kernel.shape[:1], listed(dilations))
        x, padding = _padded(x, [(span - 1, 0)]), "valid"
    return _slide(x, _filters_first(kernel), strides, padding, dilations)


@_for_images
def _convolve_each_channel(x, kernel, mixing, strides, padding, dilations):
    # type: (Any, Any, Any, Any, str, Any) -> Any
    rank = len(x.shape) - 1
    by_channel = cntk.transpose(kernel, [rank, rank + 1] + list(range(rank)))
    filters = cntk.reshape(by_channel, (-1, 1) + kernel.shape[:rank])
    result = _slide(x, filters, strides, padding, dilations, groups=x.shape[0])
    return result if mixing is None else _slide(result, _filters_first(mixing), 1, "valid", 1)


@_for_images
def _spread(x, kernel, sizes, strides, padding, dilations):
    # type: (Any, Any, Any, Any, str, Any) -> Any
    rank = len(x.shape) - 1
    strides, dilations = _for_each_axis(strides, rank), _for_each_axis(dilations, rank)
    spans, sizes = _spans(kernel.shape[:rank], dilations), [each or -1 for each in sizes]
    convolve = functools.partial(
        cntk.convolution_transpose,
        _filters_first(kernel),
        x,
        (1,) + strides,
        dilation=(1,) + dilations,
    )
    pads = _pads(sizes, spans, strides, padding)
    if pads:
        return _padded(
            convolve(auto_padding=[False]), [(-before, -after) for before, after in pads]
        )
    shape = (kernel.shape[rank],) + tuple(sizes)
    return convolve(auto_padding=[False] + [padding == "same"] * rank, output_shape=shape)


def _sizes_in(shape, data_format):
    # type: (Any, Any) -> Any
    return shape[2:] if K.normalize_data_format(data_format) == "channels_first" else shape[1:-1]


@_for_images
def _pool(x, sizes, strides, padding, mode):
    # type: (Any, Any, Any, str, str) -> Any
    if mode not in ("max", "avg"):
        raise ValueError("Invalid pooling mode: " + str(mode))
    kind, pads = (
        cntk.MAX_POOLING if mode == "max" else cntk.AVG_POOLING,
        _pads(x.shape[1:], sizes, strides, padding),
    )
    if not pads:
        return cntk.pooling(x, kind, sizes, strides, auto_padding=[padding == "same"])
    filling = float(numpy.finfo(x.dtype).min) if mode == "max" else 0.0
    result = cntk.pooling(_padded(x, pads, filling), kind, sizes, strides)
    if mode == "max":
        return result
    ones = cntk.reduce_max(x, 0) * 0 + 1  # the padding does not count in an average
    return result / cntk.stop_gradient(cntk.pooling(_padded(ones, pads), kind, sizes, strides))


@public
def conv1d(x, kernel, strides=1, padding="valid", data_format=None, dilation_rate=1):
    # type: (Any, Any, Any, str, Any, Any) -> Any
    return _convolve(x, data_format, kernel, strides, padding, dilation_rate)


@public
def conv2d(x, kernel, strides=(1, 1), padding="valid", data_format=None, dilation_rate=(1, 1)):
    # type: (Any, Any, Any, str, Any, Any) -> Any
    return _convolve(x, data_format, kernel, strides, padding, dilation_rate)


@public
def conv3d(
    x, kernel, strides=(1, 1, 1), padding="valid", data_format=None, dilation_rate=(1, 1, 1)
):
    # type: (Any, Any, Any, str, Any, Any) -> Any
    return _convolve(x, data_format, kernel, strides, padding, dilation_rate)


@public
def separable_conv1d(
    x,
    depthwise_kernel,
    pointwise_kernel,
    strides=1,
    padding="valid",
    data_format=None,
    dilation_rate=1,
):
    # type: (Any, Any, Any, Any, str, Any, Any) -> Any
    return _convolve_each_channel(
        x, data_format, depthwise_kernel, pointwise_kernel, strides, padding, dilation_rate
    )


@public
def separable_conv2d(
    x,
    depthwise_kernel,
    pointwise_kernel,
    strides=(1, 1),
    padding="valid",
    data_format=None,
    dilation_rate=(1, 1),
):
    # type: (Any, Any, Any, Any, str, Any, Any) -> Any
    return _convolve_each_channel(
        x, data_format, depthwise_kernel, pointwise_kernel, strides, padding, dilation_rate
    )


@public
def depthwise_conv2d(
    x, depthwise_kernel, strides=(1, 1), padding="valid", data_format=None, dilation_rate=(1, 1)
):
    # type: (Any, Any, Any, str, Any, Any) -> Any
    return _convolve_each_channel(
        x, data_format, depthwise_kernel, None, strides, padding, dilation_rate
    )


@public
def conv2d_transpose(
    x, kernel, output_shape, strides=(1, 1), padding="valid", data_format=None, dilation_rate=(1, 1)
):
    # type: (Any, Any, Any, Any, str, Any, Any) -> Any
    return _spread(
        x,
        data_format,
        kernel,
        _sizes_in(output_shape, data_format),
        strides,
        padding,
        dilation_rate,
    )


@public
def conv3d_transpose(x, kernel, output_shape, strides=(1, 1, 1), padding="valid", data_format=None):
    # type: (Any, Any, Any, Any, str, Any) -> Any
    return _spread(
        x, data_format, kernel, _sizes_in(output_shape, data_format), strides, padding, 1
    )


@public
def pool2d(x, pool_size, strides=(1, 1), padding="valid", data_format=None, pool_mode="max"):
    # type: (Any, Any, Any, str, Any, str) -> Any
    return _pool(x, data_format, tuple(pool_size), tuple(strides), padding, pool_mode)


@public
def pool3d(x, pool_size, strides=(1, 1, 1), padding="valid", data_format=None, pool_mode="max"):
    # type: (Any, Any, Any, str, Any, str) -> Any
    return _pool(x, data_format, tuple(pool_size), tuple(strides), padding, pool_mode)
