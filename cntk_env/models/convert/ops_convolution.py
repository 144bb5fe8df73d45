"""Convolution. CNTK slides its kernel along every axis, the channels' too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cntk_env.models.convert.builder import END, Builder, product
from cntk_env.models.convert.call import Call, translates
from cntk_env.models.convert.graph import Dim, Size, Unsupported
from cntk_env.models.convert.sliding import ANY_SIZE, Window, are_plain, paddings, windows


def _slide(along: list[Window]) -> dict[str, list[int]]:
    return {
        "kernel_shape": [window.kernel for window in along],
        "strides": [window.stride for window in along],
        "dilations": [window.dilation for window in along],
    }


def _windows(call: Call, kernel: Sequence[int | None], channels: Dim, groups: int) -> list[Window]:
    """A dilation that was given as one number does not count along the channels."""
    along = windows(call.function.attributes, [size or 1 for size in kernel[::-1]], len(kernel))
    if len(along) > 1 and along[0].kernel * groups == channels:
        along[0] = replace(along[0], dilation=1)
    return along


def _spans_the_channels(window: Window, channels: Dim, groups: int) -> bool:
    whole = replace(window, kernel=window.kernel * groups)
    return (
        whole.kernel == channels and whole.count(channels) == 1 and whole.padding(channels)[0] == 0
    )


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
    along = _windows(call, kernel, sizes[0], groups)
    is_usual = x.rank > 1 and _spans_the_channels(along[0], sizes[0], groups)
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
    along = _windows(call, kernel, call.result.shape[0] or 0, 1)
    is_usual = x.rank > 1 and _spans_the_channels(along[0], call.result.shape[0] or 0, 1)
    images = graph.as_batch(x)
    if not is_usual:
        images = graph.reshape(images, 1, [maps, (x.shape[0] or 0) // maps, *graph.sizes(x)[1:]])
    weights = graph.reshape(kernels, 0, [maps, *[1] * (not is_usual), *(w.kernel for w in along)])

    along, cuts = along[is_usual:], list[tuple[Any, Any]]()
    for window, size in zip(along, call.result.shape[is_usual:], strict=True):
        size = size or (ANY_SIZE - 1) * window.stride + (1 if window.is_padded else window.reach)
        before = window.padding(size)[0]
        cuts.append(
            (before, (window.count(size) - 1) * window.stride + window.reach - size - before)
        )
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
    if not all(call["sharing"]):
        raise Unsupported("it has other weights at each place, which only BrainScript can train")
    return (_transposed if call["transpose"] else _forward)(graph, call)


@translates("ConvolutionSequenceShape")
def convolved_lengths(graph: Builder, call: Call) -> str:
    """A convolution along a sequence has the time as its second axis, after the channels."""
    _, x = call.inputs
    window = windows(call.function.attributes, call["kernelShape"], x.rank + 1)[1]
    counts = window.count(Size(graph, graph.lengths(x)))
    assert isinstance(counts, Size)
    return graph.unsqueeze(graph.cast(counts.name), [1])
