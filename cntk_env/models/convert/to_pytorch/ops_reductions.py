"""The primitives that take many numbers of a sample together, and the losses."""

import math
from dataclasses import replace

from cntk_env.models.convert import shapes
from cntk_env.models.convert.call import Call, Unsupported, Value
from cntk_env.models.convert.to_pytorch.builder import Builder, listed, one_or_all, translates

# Each with the number that changes nothing, for the padding of sequences.
REDUCTIONS = {
    "Sum": ("sum", 0),
    "Mean": ("mean", 0),
    "Prod": ("prod", 1),
    "Max": ("amax", -math.inf),
    "Min": ("amin", math.inf),
    "LogSum": ("logsumexp", -math.inf),
    "Argmax": ("argmax", -math.inf),
    "Argmin": ("argmin", math.inf),
}
ALONG_ONE_AXIS = ("prod", "argmax", "argmin")


def _reduced(code: Builder, x: Value, method: str, axes: list[int], keeps: bool) -> str:
    if method not in ALONG_ONE_AXIS or len(axes) == 1:
        return code.let(f"{x.name}.{method}({one_or_all(axes)}{', keepdim=True' * keeps})")
    others = [axis for axis in range(x.lead + x.rank) if axis not in axes]
    name = code.let(
        f"{x.name}.permute({listed(others + axes)}).flatten({len(others)}).{method}(-1)"
    )
    for axis in axes if keeps else ():
        name = code.unsqueeze(name, axis)
    return name


@translates("ReduceElements")
def reduce(code: Builder, call: Call) -> str:
    (x,), kind = call.inputs, call["reductionOpName"]
    if kind not in REDUCTIONS:
        raise Unsupported(f"its reduction is {kind}")
    (method, neutral), (dynamic, static) = REDUCTIONS[kind], shapes.reduced_axes(call)
    is_a_place = kind.startswith("Arg")
    if not dynamic + static:
        return code.let(f"torch.zeros_like({x.name})") if is_a_place else x.name
    keeps = bool(static) and call.result.rank == x.rank
    filled = replace(x, name=code.masked(x, neutral)) if dynamic else x
    name = _reduced(code, filled, method, dynamic + static, keeps)
    name = code.squeeze(name, dynamic if keeps else [])
    if kind == "Mean" and dynamic and x.lead == 2:
        lengths = code.as_numbers(str(x.lengths), x.name)
        if call.result.lead:
            real = code.unsqueeze(lengths, 1, call.result.rank)
        else:
            real = code.let(f"{lengths}.mean()")
        return code.let(f"{name} * {x.name}.shape[1] / {real}")
    return code.as_numbers(name, x.name) if is_a_place else name


@translates("Softmax", "LogSoftmax", "Hardmax")
def over_the_sample(code: Builder, call: Call) -> str:
    (x,) = call.inputs
    patterns = {"Softmax": "F.softmax({}, -1)", "LogSoftmax": "F.log_softmax({}, -1)"}
    name = code.let(patterns.get(call.function.op, "hardmax({})").format(code.flat(x)))
    return code.unflat(name, x.lead, code.sizes(x))


@translates("TopK")
def largest(code: Builder, call: Call) -> list[str]:
    """Among equal numbers the first count, which PyTorch's own topk does not promise."""
    (x,), count = call.inputs, int(call["numItems"])
    both = code.let_all(f"{x.name}.sort(descending=True, stable=True)", "", "places")
    values, places = (code.let(f"{name}[..., :{count}]") for name in both)
    return [values, code.as_numbers(places, x.name)]


@translates("CosDistance")
def cosine(code: Builder, call: Call) -> str:
    return code.let(f"cosine({listed([*map(code.flat, call.inputs)])})")


@translates("CosDistanceWithNegativeSamples")
def cosine_with_others(code: Builder, call: Call) -> str:
    """The negative samples are those further on in the batch."""
    if call.inputs[0].lead != 1:
        raise Unsupported("its negative samples depend on how CNTK packs the sequences")
    (a, b), shift = map(code.flat, call.inputs[:2]), call.whole_number(2)
    distances = [0, *range(shift, shift + call.whole_number(3))]
    rolled = listed([f"{b}.roll({-distance}, 0)" for distance in distances])
    others = code.let(f"torch.stack([{rolled}], 1)")
    return code.let(f"cosine({code.unsqueeze(a, 1)}, {others})")


# The losses that models of CNTK 1 have. Each gives one number for the whole batch.


def _total(code: Builder, call: Call, expression: str) -> str:
    """The expression has a vector for each sample."""
    like = max(call.inputs, key=lambda x: x.lead)
    vectors = replace(like, name=code.let(expression), shape=(None,))
    return code.let(
        f"{vectors.name}.sum(-1)" if call.result.lead else f"{code.masked(vectors)}.sum()"
    )


@translates("SumAll")
def sum_of_all(code: Builder, call: Call) -> str:
    return _total(code, call, code.flat(call.inputs[0]))


@translates("SquaredError")
def squared_error(code: Builder, call: Call) -> str:
    a, b = map(code.flat, call.inputs)
    return _total(code, call, f"({a} - {b}) ** 2")


@translates("CrossEntropyWithSoftmax")
def cross_entropy(code: Builder, call: Call) -> str:
    scores, labels = map(code.flat, call.inputs)
    return _total(code, call, f"-{labels} * F.log_softmax({scores}, -1)")


@translates("Logistic")
def logistic(code: Builder, call: Call) -> str:
    chances, labels, *weights = map(code.flat, call.inputs)
    each = code.let(f"-safe_log({labels} * {chances} + (1 - {labels}) * (1 - {chances}))")
    if not weights:
        return _total(code, call, each)
    # CNTK scales the weights to a mean of 1 over the batch.
    parts = f"{each} * {weights[0]}", f"torch.ones_like({each})", weights[0]
    return code.let("{} * {} / {}".format(*(_total(code, call, part) for part in parts)))


@translates("ClassificationError")
def classification_error(code: Builder, call: Call) -> str:
    scores, labels = map(code.flat, call.inputs[:2])
    best = code.let(f"{scores}.topk({call.whole_number(2) if call.inputs[2:] else 1}).indices")
    missed = code.let(f"({best} != {labels}.argmax(-1, keepdim=True)).all(-1, keepdim=True)")
    return _total(code, call, code.as_numbers(missed, scores))
