"""Batch normalisation, with CNTK's time constants."""

import math
from dataclasses import replace

import numpy

from cntk_env.models.convert.call import Call, Unsupported
from cntk_env.models.convert.normalisation import epsilon_of
from cntk_env.models.convert.to_pytorch.builder import Builder, listed, literal, translates
from cntk_env.models.convert.to_pytorch.members import Stored, fixed

PYTORCHS_EPSILON = 1e-5
TENSORS = ("weight", "bias", "running_mean", "running_var")


def _samples_seen(code: Builder, call: Call) -> float:
    """The first files have trained statistics with no count, or with one of 0."""
    counts = [float(code.members.array(uid).sum()) for uid in call.operands[5:]]
    variance = code.members.stored(call.operands[4])
    return sum(counts) or float(bool(variance and code.members.array(variance.sources[0]).any()))


def _layer(code: Builder, call: Call, maps: int, axes: int) -> str:
    """Each map has that many axes."""
    tensors: dict[str, Stored] = {"num_batches_tracked": fixed(numpy.array(0))}
    ways_back = {}
    for name, uid in zip(TENSORS, call.operands[1:], strict=False):
        if not (stored := code.members.stored(uid)):
            raise Unsupported("its weights are computed, and PyTorch's layer holds its own")
        stored = stored.then(lambda x: x.ravel())
        tensors[name] = replace(stored, trains=False) if "running" in name else stored
        ways_back[name] = f".reshape({code.members.array(stored.sources[0]).shape})"

    epsilon, fading = epsilon_of(call), float(call["normalizationTimeConstant"])
    options = [maps] + [f"eps={epsilon!r}"] * (epsilon != PYTORCHS_EPSILON)
    constructor = f"nn.BatchNorm{max(axes, 1)}d({listed(options + ['momentum=1'] * (not fading))})"
    seen = _samples_seen(code, call)
    if fading < 0 or (fading and not seen):
        constructor = f"counted({constructor}, {literal(fading)})"
        tensors["samples"] = fixed(numpy.array(seen))
    elif fading:
        constructor = f"averaged({constructor}, {literal(fading)})"
    if not (layer := code.members.layer("bn", [call.function], constructor, tensors, ways_back)):
        raise Unsupported("other nodes read its weights first, and PyTorch's layer holds its own")
    return layer


def _with_frozen_statistics(code: Builder, call: Call, batch: str) -> str:
    scale, bias, mean, variance = (code.flat(call.inputs[place]) for place in range(1, 5))
    arguments = [batch, mean, variance, scale, bias, f"eps={epsilon_of(call)!r}"]
    return code.let(f"F.batch_norm({listed(arguments)})")


@translates("BatchNormalization")
def batch_normalisation(code: Builder, call: Call) -> str:
    x, blending = call.inputs[0], float(call["blendTimeConstant"])
    scale = code.members.stored(call.operands[1])
    maps = (
        code.members.array(scale.sources[0]).size
        if scale
        else math.prod(code.sizes(call.inputs[1]))
    )
    if 0 < blending < math.inf:
        raise Unsupported("it blends its statistics in training, which PyTorch's layer cannot")
    fits = x.shape[:1] == (maps,) and x.rank <= 4
    whole = x.rank and None not in x.shape and math.prod(code.sizes(x)) == maps
    sizes = code.sizes(x) if fits else [maps] if whole else [maps, -1]
    shaped = replace(x, name=x.name if fits else code.reshape(x, sizes), shape=(None,) * len(sizes))
    if blending == math.inf:
        name = code.from_batch(_with_frozen_statistics(code, call, code.as_batch(shaped)), x)
    elif x.lead == 2:
        layer = _layer(code, call, maps, len(sizes) - 1)
        name = code.let(f"on_real_steps({layer}, {shaped.name}, {x.lengths})")
    else:
        layer = _layer(code, call, maps, len(sizes) - 1)
        name = code.from_batch(code.let(f"{layer}({code.as_batch(shaped)})"), x)
    return name if fits else code.reshape(replace(shaped, name=name), code.sizes(x))
