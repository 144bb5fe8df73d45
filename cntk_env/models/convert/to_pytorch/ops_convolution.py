"""Convolution. CNTK slides its kernel along every axis, the channels' too."""

import math
from dataclasses import replace
from typing import Any

from cntk_env.models.convert import sliding
from cntk_env.models.convert.call import Call, Unsupported, Value
from cntk_env.models.convert.sliding import Dim, Window
from cntk_env.models.convert.to_pytorch.builder import Builder, Size, listed, one_or_all, translates
from cntk_env.models.convert.to_pytorch.ops_products import Bias, bias_after, layer_with_bias

MOST_AXES = 3
USUAL = {"stride": 1, "padding": 0, "output_padding": 0, "dilation": 1, "groups": 1}


def even_padding(along: list[Window], sizes: list[Dim]) -> list[int] | None:
    """PyTorch pads both ends alike. That does no harm where no window reaches the excess."""
    found = []
    for window, size in zip(along, sizes, strict=True):
        before, after = window.padding(size)
        even = replace(window, is_padded=False, lower=before, upper=before, rounds_up=False)
        if not sliding.are_plain([before, after]):
            return None
        if before != after and (isinstance(size, Size) or even.count(size) != window.count(size)):
            return None
        found.append(before)
    return found


def padded(code: Builder, name: str, along: list[Window], sizes: list[Dim], filling: float) -> str:
    pads = sliding.paddings(along, sizes)
    return code.pad(name, pads[: len(along)], pads[len(along) :], filling)


def _shape_of_kernels(code: Builder, call: Call) -> tuple[Dim, ...]:
    if stored := code.members.stored(call.operands[0]):
        return tuple(stored.arrange(*map(code.members.array, stored.sources)).shape)
    return tuple(code.sizes(call.inputs[0]))


def _apply(
    code: Builder,
    call: Call,
    images: str,
    shape: list[Dim],
    settings: dict[str, list[int]],
    may_add_bias: bool,
) -> tuple[str, Bias | None]:
    """The shape is that which PyTorch wants the kernels in."""
    axes, is_transposed = len(shape) - 2, bool(call["transpose"])
    if axes > MOST_AXES:
        raise Unsupported(f"it slides along more than {MOST_AXES} axes, which PyTorch cannot")
    options = [f"{key}={one_or_all(x)}" for key, x in settings.items() if set(x) != {USUAL[key]}]
    if stored := code.members.stored(call.operands[0]):
        channels = shape[:2] if is_transposed else [shape[1] * settings["groups"][0], shape[0]]
        arguments = listed([*channels, one_or_all(shape[2:]), *options])
        opening = f"nn.Conv{'Transpose' * is_transposed}{axes}d({arguments}"
        own = _shape_of_kernels(code, call)
        weights = stored.then(lambda x: x.reshape(shape)), f".reshape({own})" * (own != (*shape,))
        bias = bias_after(code, call, (channels[1], *[1] * axes)) if may_add_bias else None
        layer, bias = layer_with_bias(code, call, "conv", opening, weights, bias)
        if layer:
            return code.let(f"{layer}({images})"), bias
    if call.inputs[0].lead:
        raise Unsupported("each sample has kernels of its own")
    arguments = listed([images, code.reshape(call.inputs[0], shape), *options])
    return code.let(f"F.conv{'_transpose' * is_transposed}{axes}d({arguments})"), None


def _slide(along: list[Window]) -> dict[str, list[int]]:
    return {"stride": [w.stride for w in along], "dilation": [w.dilation for w in along]}


def _interleaved(code: Builder, name: str, maps: list[Dim], counts: list[Dim]) -> str:
    """Each axis of the maps goes outside one of the result."""
    rank = len(counts)
    maps = maps + [1] * (rank - len(maps))
    order = [0, *(1 + axis + side * rank for axis in range(rank) for side in (0, 1))]
    name = code.let(f"{name}.reshape(-1, {listed(maps + counts)}).permute({listed(order)})")
    return code.let(
        f"{name}.reshape(-1, {listed([a * b for a, b in zip(maps, counts, strict=True)])})"
    )


def _forward(code: Builder, call: Call, x: Value) -> tuple[str, Bias | None]:
    sizes, groups = code.sizes(x), int(call.get("groups", 1))
    own: list[Any] = [*_shape_of_kernels(code, call)]
    maps, kernel = own[: -x.rank], own[-x.rank :]
    along = sliding.of_convolution(call, kernel, sizes[0], groups)
    is_usual = x.rank > 1 and sliding.spans_the_channels(along[0], sizes[0], groups)
    images = code.unsqueeze(code.as_batch(x), 1, 0 if is_usual else 1)
    along, sizes = along[is_usual:], sizes[is_usual:]
    if (padding := even_padding(along, sizes)) is None:
        images, padding = padded(code, images, along, sizes, 0), [0]
    shape = [math.prod(maps), *[1] * (not is_usual), *kernel]
    settings = _slide(along) | {"padding": padding, "groups": [groups]}
    is_plain = is_usual and len(maps) <= 1
    name, bias = _apply(code, call, images, shape, settings, may_add_bias=is_plain)
    if not is_plain:
        counts = [window.count(size) for window, size in zip(along, sizes, strict=True)]
        name = _interleaved(code, name, maps, [1] * is_usual + counts)
    return name, bias


def _transposed(code: Builder, call: Call, x: Value) -> tuple[str, Bias | None]:
    """It is the gradient of the convolution that leads from its result to its operand."""
    own, channels = _shape_of_kernels(code, call), call.result.shape[0] or 0
    maps, kernel = math.prod(own[: -x.rank]), own[-x.rank :]
    along = sliding.of_convolution(call, kernel, channels, 1)
    is_usual = x.rank > 1 and sliding.spans_the_channels(along[0], channels, 1)
    images = code.as_batch(x) if is_usual else code.unflat(code.as_batch(x), 1, [maps, -1])
    along = along[is_usual:]
    cuts = sliding.overhangs(along, call.result.shape[is_usual:])
    # PyTorch cuts as much from the end as from the start, and can then add a little.
    padding, added = [before for before, _ in cuts], [before - after for before, after in cuts]
    is_plain = sliding.are_plain(padding + added)
    is_plain = is_plain and all(more < w.stride for more, w in zip(added, along, strict=True))
    settings = _slide(along) | ({"padding": padding, "output_padding": added} if is_plain else {})
    shape = [maps, *[1] * (not is_usual), *kernel]
    name, bias = _apply(code, call, images, shape, settings, may_add_bias=is_plain and is_usual)
    if not is_plain:
        name = code.pad(name, [-cut for cut, _ in cuts], [-cut for _, cut in cuts])
    return code.squeeze(name, [] if is_usual else [1]), bias


@translates("Convolution")
def convolution(code: Builder, call: Call) -> str:
    sliding.require_shared_weights(call)
    x = call.inputs[1]
    name, bias = (_transposed if call["transpose"] else _forward)(code, call, x)
    name = code.from_batch(name, x)
    if bias:
        code.absorbed[bias.total] = name
    return name


@translates("ConvolutionSequenceShape")
def convolved_lengths(code: Builder, call: Call) -> str:
    """A convolution along a sequence has the time as its second axis, after the channels."""
    x = call.inputs[1]
    window = sliding.windows(call.function.attributes, call["kernelShape"], x.rank + 1)[1]
    counts = code.unsqueeze(code.let(str(window.count(Size(str(x.lengths))))), 1)
    name = code.as_numbers(counts, x.name)
    code.integers[name] = counts
    return name
