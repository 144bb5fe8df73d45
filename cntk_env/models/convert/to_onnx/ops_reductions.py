"""The primitives that take many numbers of a sample together, and the losses."""

import math
from dataclasses import replace

from cntk_env.models.convert import shapes
from cntk_env.models.convert.call import Call, Unsupported, Value
from cntk_env.models.convert.to_onnx.builder import Builder, product, translates
from cntk_env.models.convert.to_onnx.ops_elementwise import clipped_log

# Each with the number that changes nothing, for the padding of sequences.
REDUCTIONS = {
    "Sum": ("ReduceSum", 0),
    "Mean": ("ReduceMean", 0),
    "Prod": ("ReduceProd", 1),
    "Max": ("ReduceMax", -math.inf),
    "Min": ("ReduceMin", math.inf),
    "LogSum": ("ReduceLogSumExp", -math.inf),
}


def _place_of_extreme(graph: Builder, call: Call, axes: list[int]) -> str:
    (x,), op = call.inputs, {"Argmax": "ArgMax", "Argmin": "ArgMin"}[call["reductionOpName"]]
    if len(axes) == 1:
        return graph.cast(graph.op(op, x, axis=axes[0]))
    others = [axis for axis in range(x.lead + x.rank) if axis not in axes]
    together = graph.reshape(graph.op("Transpose", x, perm=others + axes), len(others), [-1])
    return graph.unsqueeze(graph.cast(graph.op(op, together, axis=-1, keepdims=0)), axes)


@translates("ReduceElements")
def reduce(graph: Builder, call: Call) -> str:
    (x,), kind = call.inputs, call["reductionOpName"]
    dynamic, static = shapes.reduced_axes(call)
    axes = dynamic + static
    if kind in ("Argmax", "Argmin"):
        name = _place_of_extreme(graph, call, axes) if axes else graph.op("Mul", x, 0.0)
    elif kind not in REDUCTIONS:
        raise Unsupported(f"its reduction is {kind}")
    else:
        op, neutral = REDUCTIONS[kind]
        name = graph.reduce(op, graph.padded(x, neutral) if dynamic else x, axes)
        if kind == "Mean" and dynamic and x.lengths:
            real = graph.reduce("ReduceMean", graph.cast(graph.is_within(x, x.rank)), dynamic)
            name = graph.op("Div", name, real)
    return graph.squeeze(name, dynamic + (static if call.result.rank < x.rank else []))


def hardmax(graph: Builder, x: Value) -> str:
    """Few runtimes have ONNX's own."""
    best = graph.op("ArgMax", graph.flat(x), axis=x.lead)
    return graph.cast(graph.op("Equal", best, graph.count_to(product(graph.sizes(x)))))


@translates("Softmax", "LogSoftmax", "Hardmax")
def over_the_sample(graph: Builder, call: Call) -> str:
    (x,), op = call.inputs, call.function.op
    name = hardmax(graph, x) if op == "Hardmax" else graph.op(op, graph.flat(x), axis=x.lead)
    return name if x.rank == 1 else graph.reshape(name, x.lead, graph.sizes(x))


@translates("TopK")
def largest(graph: Builder, call: Call) -> list[str]:
    values, places = graph.ops("TopK", 2, call.inputs[0], [int(call["numItems"])], axis=-1)
    return [values, graph.cast(places)]


def _sum(graph: Builder, name: str) -> str:
    return graph.op("ReduceSum", name, [-1], keepdims=0)


def _cosine(graph: Builder, a: str, b: str, axis: int) -> str:
    pairs = (a, b), (a, a), (b, b)
    both, first, second = (graph.reduce("ReduceSum", graph.op("Mul", *x), [axis]) for x in pairs)
    lengths = graph.op("Mul", graph.op("Sqrt", first), graph.op("Sqrt", second))
    name = graph.op("Where", graph.op("Equal", lengths, 0.0), 0.0, graph.op("Div", both, lengths))
    return graph.squeeze(name, [axis])


@translates("CosDistance")
def cosine(graph: Builder, call: Call) -> str:
    a, b = map(graph.flat, call.inputs)
    return _cosine(graph, a, b, call.result.lead)


@translates("CosDistanceWithNegativeSamples")
def cosine_with_others(graph: Builder, call: Call) -> str:
    """The negative samples are those further on in the batch."""
    a, b, *_ = call.inputs
    if a.lead != 1:
        raise Unsupported("its negative samples depend on how CNTK packs the sequences")
    shift, batch = call.whole_number(2), graph.size(a, 0)
    distances = [0, *range(shift, shift + call.whole_number(3))]
    places = graph.op("Add", graph.unsqueeze(graph.count_to(batch), [1]), distances)
    others = graph.op("Gather", graph.flat(b), graph.op("Mod", places, batch.name))
    return _cosine(graph, graph.unsqueeze(graph.flat(a), [1]), others, 2)


# The losses that models of CNTK 1 have. Each gives one number for the whole batch.


def _total(graph: Builder, call: Call, name: str) -> str:
    """The tensor has a vector for each sample."""
    like = max(call.inputs, key=lambda x: x.lead)
    each = replace(like, name=_sum(graph, name), shape=())
    return (
        each.name if call.result.lead else graph.op("ReduceSum", graph.padded(each, 0), keepdims=0)
    )


@translates("SumAll")
def sum_of_all(graph: Builder, call: Call) -> str:
    return _total(graph, call, graph.flat(call.inputs[0]))


@translates("SquaredError")
def squared_error(graph: Builder, call: Call) -> str:
    difference = graph.op("Sub", *map(graph.flat, call.inputs))
    return _total(graph, call, graph.op("Mul", difference, difference))


@translates("CrossEntropyWithSoftmax")
def cross_entropy(graph: Builder, call: Call) -> str:
    scores, labels = map(graph.flat, call.inputs)
    return graph.op(
        "Neg", _total(graph, call, graph.op("Mul", labels, graph.op("LogSoftmax", scores)))
    )


@translates("Logistic")
def logistic(graph: Builder, call: Call) -> str:
    chances, labels, *weights = map(graph.flat, call.inputs)
    right = graph.op("Mul", labels, chances)
    wrong = graph.op("Mul", graph.op("Sub", 1.0, labels), graph.op("Sub", 1.0, chances))
    each = clipped_log(graph, graph.op("Add", right, wrong))
    if not weights:
        return graph.op("Neg", _total(graph, call, each))
    # CNTK scales the weights to a mean of 1 over the batch.
    ones = graph.op("Expand", 1.0, graph.op("Shape", each))
    total, weight, count = (
        _total(graph, call, x) for x in (graph.op("Mul", each, *weights), *weights, ones)
    )
    return graph.op("Neg", graph.op("Div", graph.op("Mul", total, count), weight))


@translates("ClassificationError")
def classification_error(graph: Builder, call: Call) -> str:
    scores, labels = map(graph.flat, call.inputs[:2])
    _, best = graph.ops(
        "TopK", 2, scores, [call.whole_number(2) if call.inputs[2:] else 1], axis=-1
    )
    hits = graph.cast(graph.op("Equal", best, graph.op("ArgMax", labels, axis=-1)))
    return _total(graph, call, graph.op("Sub", 1.0, graph.op("ReduceSum", hits, [-1])))
