"""Pooling, and its relatives."""

import math
from dataclasses import replace
from typing import Any

import numpy

from cntk_env.models.convert.call import Call, Unsupported, Value
from cntk_env.models.convert.sliding import SINGLE, Window, are_plain, is_idle, paddings, windows
from cntk_env.models.convert.to_onnx.builder import Builder, product, translates
from cntk_env.models.convert.to_onnx.graph import Dim
from cntk_env.models.convert.to_onnx.ops_convolution import padded
from cntk_env.models.convert.to_onnx.ops_reductions import hardmax

MAX = 0
MOST_AXES = 3  # of onnxruntime's poolings


def _options(along: list[Window]) -> dict[str, list[int]]:
    return {"kernel_shape": [w.kernel for w in along], "strides": [w.stride for w in along]}


def _fit_the_window(pads: list[Dim], along: list[Window]) -> bool:
    return are_plain(pads) and all(pad < w.kernel for pad, w in zip(pads, along * 2, strict=True))  # type: ignore[operator]


def _shares_inside(graph: Builder, along: list[Window], sizes: list[Dim], pads: list[Dim]) -> Any:
    """Gives the part of each window that lies inside the image."""
    shares = numpy.ones((1, 1), graph.dtype)
    for window, size, before in zip(along, sizes, pads, strict=False):
        if not isinstance(size, int):
            real = padded(graph, graph.op("Expand", 1.0, [1, 1, *sizes]), pads)
            return graph.op("AveragePool", real, **_options(along))
        starts = numpy.arange(window.count(size)) * window.stride - before
        inside = (starts + window.kernel).clip(0, size) - starts.clip(0, size)
        shares = numpy.multiply.outer(shares, inside / window.kernel)
    return shares.astype(graph.dtype)


def _pool(graph: Builder, call: Call, images: str, along: list[Window], sizes: list[Dim]) -> str:
    pads, counts_padding = paddings(along, sizes), bool(call.get("includePad"))
    is_max, options = call["poolingType"] == MAX, _options(along)
    is_even = pads[: len(along)] == pads[len(along) :]  # PyTorch averages in no other way
    if _fit_the_window(pads, along) and (is_max or is_even):
        more = {} if is_max else {"count_include_pad": int(counts_padding)}
        return graph.op(
            "MaxPool" if is_max else "AveragePool", images, pads=pads, **options, **more
        )
    if is_max:
        return graph.op("MaxPool", padded(graph, images, pads, -math.inf), **options)
    means = graph.op("AveragePool", padded(graph, images, pads), **options)
    if counts_padding:
        return means
    return graph.op("Div", means, _shares_inside(graph, along, sizes, pads))


@translates("Pooling")
def pooling(graph: Builder, call: Call) -> str:
    (x,), kernel, shape = call.inputs, call["poolingWindowShape"], call.result.shape
    if min(kernel, default=1) < 0:  # all of each channel, whatever its size
        op = "ReduceMax" if call["poolingType"] == MAX else "ReduceMean"
        return graph.reduce(op, x, [*range(x.lead + 1, x.lead + x.rank)])
    along, sizes = windows(call.function.attributes, kernel, x.rank), graph.sizes(x)
    if is_idle(along[0]) and 1 <= x.rank - 1 <= MOST_AXES:
        is_global = all(
            w.kernel == n and not any(w.padding(n)) and w.count(n) == 1
            for w, n in zip(along[1:], sizes[1:], strict=True)
        )
        if is_global and call["poolingType"] != MAX and x.dtype == "float32":
            return graph.from_batch(graph.op("GlobalAveragePool", graph.as_batch(x)), x, shape)
        return graph.from_batch(
            _pool(graph, call, graph.as_batch(x), along[1:], sizes[1:]), x, shape
        )

    name = graph.as_batch(x)  # both kinds can be done along one axis after another
    for axis, window in enumerate(along):
        if not is_idle(window):
            before, after = product(sizes[:axis]), product(sizes[axis + 1 :])
            images = graph.reshape(name, 1, [before, sizes[axis], after])
            name = _pool(graph, call, images, [window, SINGLE], [sizes[axis], after])
            sizes[axis] = window.count(sizes[axis])
    return graph.from_batch(graph.reshape(name, 1, sizes), x, shape)


def _unpool_tiles(graph: Builder, values: Value, source: Value, along: list[Window]) -> str:
    """This is for windows that tile an image. Other runtimes lack what the general way needs."""
    (channels, *counts), kernel = graph.sizes(values), [window.kernel for window in along]
    rows, columns = product([channels, counts[0]]), counts[1]
    tiles = graph.reshape(graph.as_batch(source), 1, [rows, kernel[0], columns, kernel[1]])
    order = [0, 1, 3, 2, 4]
    tiles = graph.reshape(
        graph.op("Transpose", tiles, perm=order), 1, [rows * columns, product(kernel)]
    )
    is_best = hardmax(graph, Value(tiles, 2, (math.prod(kernel),), source.dtype))
    placed = graph.op("Mul", is_best, graph.reshape(graph.as_batch(values), 1, [rows * columns, 1]))
    placed = graph.op("Transpose", graph.reshape(placed, 1, [rows, columns, *kernel]), perm=order)
    return graph.from_batch(graph.reshape(placed, 1, graph.sizes(source)), source, source.shape)


@translates("Unpooling")
def unpooling(graph: Builder, call: Call) -> str:
    """Each value goes to where the pooling found its maximum."""
    values, source = call.inputs
    along = windows(call.function.attributes, call["unpoolingWindowShape"], source.rank)
    has_channels = source.rank > 1 and is_idle(along[0])
    along, sizes = along[has_channels:], graph.sizes(source)[has_channels:]
    if len(along) > MOST_AXES:
        raise Unsupported(f"it works along more than {MOST_AXES} axes")
    pads, images = paddings(along, sizes), graph.as_batch(source)
    pairs = zip(along, sizes, strict=True)
    are_tiles = all(
        isinstance(n, int) and w.count(n) * w.kernel == n and w.kernel == w.stride for w, n in pairs
    )
    if are_tiles and has_channels and len(along) == 2 and not any(pads):
        return _unpool_tiles(graph, values, source, along)
    images = padded(graph, graph.unsqueeze(images, [] if has_channels else [1]), pads, -math.inf)
    _, places = graph.ops("MaxPool", 2, images, **_options(along))
    zeros = graph.op("Expand", 0.0, graph.unsqueeze(graph.op("Size", images), [0]))
    name = graph.op(
        "ScatterElements", zeros, *(graph.reshape(x, 0, [-1]) for x in (places, values))
    )
    name = graph.op("Reshape", name, graph.op("Shape", images))
    return graph.op(
        "Reshape", padded(graph, name, [0 - size for size in pads]), graph.op("Shape", source)
    )


@translates("ROIPooling")
def regions(graph: Builder, call: Call) -> str:
    images, boxes = call.inputs
    if not boxes.lead:
        boxes = replace(
            boxes,
            name=graph.spread(boxes, images, images.lead, graph.sizes(boxes)),
            lead=images.lead,
        )
    count, corners = graph.sizes(boxes)[0], graph.as_batch(boxes)
    batch = graph.size(corners, 0)
    numbers = graph.unsqueeze(graph.cast(graph.count_to(batch)), [1, 2])
    rows = graph.op("Concat", graph.op("Expand", numbers, [1, count, 1]), corners, axis=2)
    shape, scale = [*call["roiOutputShape"]][::-1], float(call.get("spatialScale", 1))
    rows = graph.reshape(rows, 0, [-1, 5])
    name = graph.op(
        "MaxRoiPool", graph.as_batch(images), rows, pooled_shape=shape, spatial_scale=scale
    )
    return graph.from_batch(
        graph.reshape(name, 0, [batch, count, -1, *shape]), images, call.result.shape
    )
