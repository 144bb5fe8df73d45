"""Pooling, and its relatives."""

import math
from dataclasses import replace

from cntk_env.models.convert.call import Call, Unsupported
from cntk_env.models.convert.sliding import SINGLE, Dim, Window, is_idle, paddings, windows
from cntk_env.models.convert.to_pytorch.builder import (
    Builder,
    listed,
    literal,
    one_or_all,
    pad_list,
    translates,
)
from cntk_env.models.convert.to_pytorch.ops_convolution import MOST_AXES, even_padding, padded

MAX = 0


def _pool(code: Builder, call: Call, images: str, along: list[Window], sizes: list[Dim]) -> str:
    is_max, counts_padding = call["poolingType"] == MAX, bool(call.get("includePad"))
    function = f"F.{'max' if is_max else 'avg'}_pool{len(along)}d"
    kernel, stride = [w.kernel for w in along], [w.stride for w in along]
    options = [one_or_all(kernel), *[f"stride={one_or_all(stride)}"] * (stride != kernel)]
    padding = even_padding(along, sizes)
    if padding and all(2 * pad <= size for pad, size in zip(padding, kernel, strict=True)):
        if any(padding):
            options.append(f"padding={one_or_all(padding)}")
            options += ["count_include_pad=False"] * (not is_max and not counts_padding)
        return code.let(f"{function}({listed([images, *options])})")

    def pooled(name: str) -> str:
        name = padded(code, name, along, sizes, -math.inf if is_max else 0)
        return code.let(f"{function}({listed([name, *options])})")

    if is_max or counts_padding:
        return pooled(images)
    return code.let(f"{pooled(images)} / {pooled(code.let(f'torch.ones_like({images}[:1, :1])'))}")


@translates("Pooling")
def pooling(code: Builder, call: Call) -> str:
    (x,), kernel = call.inputs, call["poolingWindowShape"]
    if min(kernel, default=1) < 0:  # all of each channel, whatever its size
        method = "amax" if call["poolingType"] == MAX else "mean"
        axes = tuple(range(x.lead + 1, x.lead + x.rank))
        return code.let(f"{x.name}.{method}({axes}, keepdim=True)")
    along, sizes = windows(call.function.attributes, kernel, x.rank), code.sizes(x)
    name = code.as_batch(x)
    if is_idle(along[0]) and 1 <= x.rank - 1 <= MOST_AXES:
        return code.from_batch(_pool(code, call, name, along[1:], sizes[1:]), x)

    for axis, window in enumerate(along):  # both kinds can be done along one axis after another
        if not is_idle(window):
            before, after = math.prod(sizes[:axis]), math.prod(sizes[axis + 1 :])
            images = code.let(f"{name}.reshape(-1, {listed([before, sizes[axis], after])})")
            name = _pool(code, call, images, [window, SINGLE], [sizes[axis], after])
            sizes[axis] = window.count(sizes[axis])
    return code.from_batch(code.let(f"{name}.reshape(-1, {listed(sizes)})"), x)


@translates("Unpooling")
def unpooling(code: Builder, call: Call) -> str:
    source = call.inputs[1]
    along = windows(call.function.attributes, call["unpoolingWindowShape"], source.rank)
    has_channels = source.rank > 1 and is_idle(along[0])
    along, sizes = along[has_channels:], code.sizes(source)[has_channels:]
    if len(along) > MOST_AXES:
        raise Unsupported(f"it works along more than {MOST_AXES} axes")
    images = [code.unsqueeze(code.as_batch(x), 1, 1 - has_channels) for x in call.inputs]
    pads = paddings(along, sizes)
    geometry = [[w.kernel for w in along], [w.stride for w in along]]
    geometry.append(pad_list(pads[: len(along)], pads[len(along) :]))
    name = code.let(f"unpool({listed([*images, *geometry])})")
    return code.from_batch(code.squeeze(name, [] if has_channels else [1]), source)


@translates("ROIPooling")
def regions(code: Builder, call: Call) -> str:
    images, boxes = call.inputs
    spread = code.spread(boxes, images, images.lead, [1] * boxes.rank)
    corners = code.as_batch(replace(boxes, name=spread, lead=images.lead))
    if (scale := float(call.get("spatialScale", 1))) != 1:
        corners = code.let(f"{corners} * {literal(scale)}")
    arguments = [code.as_batch(images), corners, *[*call["roiOutputShape"]][::-1]]
    return code.from_batch(code.let(f"pool_regions({listed(arguments)})"), images)
