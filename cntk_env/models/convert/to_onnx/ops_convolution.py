"""Convolution. CNTK slides its kernel along every axis, the channels' too."""

from typing import Any

from cntk_env.models.convert.call import Call
from cntk_env.models.convert.sliding import (
    Window,
    are_plain,
    of_convolution,
    overhangs,
    paddings,
    require_shared_weights,
    spans_the_channels,
    windows,
)
from cntk_env.models.convert.to_onnx.builder import END, Builder, product, translates
from cntk_env.models.convert.to_onnx.graph import Dim, Size


def _slide(along: list[Window]) -> dict[str, list[int]]:
    return {
        "kernel_shape": [window.kernel for window in along],
        "strides": [window.stride for window in along],
        "dilations": [window.dilation for window in along],
    }


def padded(graph: Builder, images: str, pads: list[Dim], filling: float = 0) -> str:
    """The pads are for the axes after the channels. A negative one cuts."""
    half = len(pads) // 2
    return graph.pad(images, [0, 0, *pads[:half], 0, 0, *pads[half:]], filling)


def _cut(graph: Builder, images: str, cuts: list[tuple[Any, Any]]) -> str:
    """Takes that much off both ends of each axis after the channels. What is negative is added."""
    for axis, (before, after) in enumerate(cuts, 2):
        if max(before, after) > 0:
            images = graph.slice(images, axis, max(before, 0), -after if after > 0 else END)
    pads: list[Dim] = [max(-cut[side], 0) for side in (0, 1) for cut in cuts]
    return padded(graph, images, pads) if any(pads) else images


def _forward(graph: Builder, call: Call) -> str:
    kernels, x = call.inputs
    sizes, groups = graph.sizes(x), int(call.get("groups", 1))
    maps, kernel = graph.sizes(kernels)[: -x.rank], kernels.shape[-x.rank :]
    along = of_convolution(call, kernel, sizes[0], groups)
    is_usual = x.rank > 1 and spans_the_channels(along[0], sizes[0], groups)
    if is_usual:
        images, weights = graph.as_batch(x), kernels.name
        if len(maps) != 1:
            weights = graph.reshape(kernels, 0, [-1, *(window.kernel for window in along)])
    else:
        images = graph.unsqueeze(graph.as_batch(x), [1])
        weights = graph.reshape(kernels, 0, [-1, 1, *(window.kernel for window in along)])
    pads = paddings(along[is_usual:], sizes[is_usual:])
    if not are_plain(pads):
        images, pads = padded(graph, images, pads), [0] * len(pads)
    name = graph.op("Conv", images, weights, group=groups, pads=pads, **_slide(along[is_usual:]))
    if not is_usual or len(maps) > 1:  # each axis of the maps goes outside one of the result
        counts = [1] * is_usual + [
            w.count(n) for w, n in zip(along[is_usual:], sizes[is_usual:], strict=True)
        ]
        maps += [1] * (x.rank - len(maps))
        order = [0, *(1 + axis + side * x.rank for axis in range(x.rank) for side in (0, 1))]
        name = graph.op("Transpose", graph.reshape(name, 1, maps + counts), perm=order)
        name = graph.reshape(name, 1, [a * b for a, b in zip(maps, counts, strict=True)])
    return graph.from_batch(name, x, call.result.shape)


def _transposed(graph: Builder, call: Call) -> str:
    """It is the gradient of the convolution that leads from its result to its operand."""
    kernels, x = call.inputs
    maps, kernel = product(graph.sizes(kernels)[: -x.rank]), kernels.shape[-x.rank :]
    assert isinstance(maps, int)  # weights have no free size
    along = of_convolution(call, kernel, call.result.shape[0] or 0, 1)
    is_usual = x.rank > 1 and spans_the_channels(along[0], call.result.shape[0] or 0, 1)
    images = graph.as_batch(x)
    if not is_usual:
        images = graph.reshape(images, 1, [maps, (x.shape[0] or 0) // maps, *graph.sizes(x)[1:]])
    weights = graph.reshape(kernels, 0, [maps, *[1] * (not is_usual), *(w.kernel for w in along)])

    along = along[is_usual:]
    cuts = overhangs(along, call.result.shape[is_usual:])
    # Other runtimes cut only as much from the end as from the start, and can then add a little.
    pads, added = [before for before, _ in cuts] * 2, [before - after for before, after in cuts]
    is_plain = are_plain(pads) and are_plain(added)
    is_plain = is_plain and all(more < w.stride for more, w in zip(added, along, strict=True))
    options = {"pads": pads, "output_padding": added} if is_plain else {}
    name = graph.op("ConvTranspose", images, weights, **options, **_slide(along))
    name = name if is_plain else _cut(graph, name, cuts)
    return graph.from_batch(name if is_usual else graph.squeeze(name, [1]), x, call.result.shape)


@translates("Convolution")
def convolution(graph: Builder, call: Call) -> str:
    require_shared_weights(call)
    return (_transposed if call["transpose"] else _forward)(graph, call)


@translates("ConvolutionSequenceShape")
def convolved_lengths(graph: Builder, call: Call) -> str:
    """A convolution along a sequence has the time as its second axis, after the channels."""
    _, x = call.inputs
    window = windows(call.function.attributes, call["kernelShape"], x.rank + 1)[1]
    counts = window.count(Size(graph, graph.lengths(x)))
    assert isinstance(counts, Size)
    return graph.unsqueeze(graph.cast(counts.name), [1])
