"""Where an image is cropped to the size of another. That may follow from the layers before."""

import math

from cntk_env.models.convert.call import Call, Unsupported
from cntk_env.models.convert.sliding import ANY_SIZE, windows

Placing = tuple[
    float, float
]  # pixel n is centred on pixel `n * first + second` of an earlier image


def _of_one_layer(call: Call, uid: str, axis: int) -> tuple[str, Placing] | None:
    """Returns the image that this one is made from. The axis is counted from the last."""
    function = call.network.maker(uid)
    images = (
        [x for x in call.network.operands(function) if call.facts.get(x, {}).get("axes")]
        if function
        else []
    )
    if not function or not images:
        return None
    attributes, source = function.attributes, images[0]
    if function.op == "Crop":
        return source, (1, offset(call, call.network.operands(function), attributes, axis))
    if function.op not in ("Convolution", "Pooling"):
        return source, (1, 0)
    is_transposed = attributes.get("transpose")
    shape = call.facts[uid if is_transposed else source]["shape"]
    kernel = attributes.get("poolingWindowShape") or attributes["kernelShape"]
    window = windows(attributes, kernel, len(shape))[-1 - axis]
    before = window.padding(shape[-1 - axis] or ANY_SIZE)[0]
    assert isinstance(before, int)
    centre = (window.reach - 1) / 2 - before
    return source, (1 / window.stride, -centre / window.stride) if is_transposed else (
        window.stride,
        centre,
    )


def _placings(call: Call, uid: str, axis: int) -> dict[str, Placing]:
    found: dict[str, Placing] = {uid: (1, 0)}
    while (step := _of_one_layer(call, uid, axis)) and step[0] not in found:
        (scale, shift), (uid, (more_scale, more_shift)) = found[uid], step
        found[uid] = scale * more_scale, shift * more_scale + more_shift
    return found


def offset(call: Call, operands: list[str], attributes: dict[str, list[int]], axis: int) -> int:
    if "offset" in attributes:
        return int(attributes["offset"][axis])
    own, other = (_placings(call, uid, axis) for uid in operands[:2])
    pairs = [(uid, uid) for uid in own] + ([operands[2:], operands[:1:-1]] if operands[2:] else [])
    for mine, theirs in pairs:
        if mine in own and theirs in other:
            return math.floor((other[theirs][1] - own[mine][1]) / own[mine][0] + 0.5)
    raise Unsupported("its two images have no common source")
