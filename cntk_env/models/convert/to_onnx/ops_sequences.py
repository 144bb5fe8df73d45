"""The primitives that make, shift, pick from and unpack sequences."""

from dataclasses import replace

import numpy

from cntk_env.models.convert.arrays import holds_only
from cntk_env.models.convert.call import Call, Unsupported, Value
from cntk_env.models.convert.sequences import end_marked_by
from cntk_env.models.convert.to_onnx.builder import END, Builder, translates
from cntk_env.models.convert.to_onnx.graph import Dim, Size
from cntk_env.models.convert.to_onnx.sequential_windows import with_own_windows
from cntk_env.models.network import DELAYS


def _steps_at(graph: Builder, sequence: Value, places: str) -> str:
    """The places have an axis for the batch, and may have one for the time."""
    return graph.op("GatherND", sequence, graph.unsqueeze(places, [-1]), batch_dims=1)


def initial_state(
    graph: Builder, state: Value, like: Value, sizes: list[Dim], goes_back: bool
) -> str:
    """Gives a state for each item of the batch. A sequence is continued from its end."""
    if state.lead == 2:
        last = graph.op("Sub", graph.lengths(state), 1)
        name = _steps_at(graph, state, graph.op("Mul", last, 0) if goes_back else last)
        state = replace(state, name=name, lead=1, lengths=None)
    return graph.spread(state, like, 1, sizes)


@translates("PastValue", "FutureValue")
def delay(graph: Builder, call: Call) -> str:
    """This is for one that is in no loop."""
    (x, state), steps = call.inputs, int(call["offset"])
    goes_back = call.function.op == "FutureValue"
    if state.lead == 2 and steps > 1:
        raise Unsupported("it starts from several steps of another sequence")
    rank = max(x.rank, state.rank)  # a scalar with a vector for its state becomes a vector
    x = replace(x, name=graph.aligned(x, 2, rank), shape=(*[1] * (rank - x.rank), *x.shape))
    first = graph.unsqueeze(initial_state(graph, state, x, graph.sizes(x), goes_back), [1])
    filling = graph.op("Expand", first, [1, steps, *[1] * x.rank])
    if not goes_back:
        return graph.slice(graph.op("Concat", filling, x, axis=1), 1, 0, -steps)
    within = graph.op("Where", graph.is_within(x, x.rank), x, first) if x.lengths else x.name
    return graph.slice(graph.op("Concat", within, filling, axis=1), 1, steps, END)


@translates("ReconcileDynamicAxis")
def reconcile(graph: Builder, call: Call) -> Value:
    x, like = call.inputs
    name = x.name if x.lead == like.lead else graph.spread(x, like, like.lead, [1] * x.rank)
    if x.lead > like.lead:  # its sequences have one step
        name = graph.squeeze(x, [1])
    return replace(call.result, name=name, lengths=like.lengths)


def _as_sequence(graph: Builder, x: Value) -> Value:
    return x if x.lead == 2 else replace(x, name=graph.unsqueeze(x, [1]), lead=2)


@translates("Where")
def where(graph: Builder, call: Call) -> Value:
    """Lists the number of each step as often as its flag says. Fractions add up."""
    flags = _as_sequence(graph, call.inputs[0])
    wanted = graph.cast(graph.reshape(graph.padded(flags, 0), 2, []), "float64")
    wanted = graph.op("CumSum", wanted, 1)
    margin = numpy.array(1 - float(numpy.finfo(flags.dtype).eps))  # CNTK's, against rounding
    so_far = graph.cast(graph.op("Ceil", graph.op("Mul", wanted, margin)), "int64")
    if call.result.lead == 1:  # the first or the last step
        first = graph.op("ArgMax", graph.cast(graph.op("Greater", so_far, 0)), axis=1, keepdims=0)
        return replace(call.result, name=graph.cast(first))

    # The step at place n is the number of steps after which there were at most n places.
    lengths = graph.op("Gather", so_far, -1, axis=1)
    longest = Size(graph, graph.op("ReduceMax", lengths))
    zeros = graph.op("Expand", 0, [graph.size(flags, 0), longest + 1])
    ones = graph.op("Expand", 1, graph.op("Shape", so_far))
    tally = graph.scatter_sum(zeros, so_far, ones, 1)
    steps = graph.slice(graph.op("CumSum", tally, 1), 1, 0, -1)
    steps = graph.op("Mod", steps, graph.size(flags, 1).name)  # past a sequence's end, any will do
    return replace(call.result, name=graph.cast(steps), lengths=lengths)


@translates("PackedIndex")
def packed_index(graph: Builder, call: Call) -> Value:
    """Our sequences are not packed, so the steps' numbers stay as they are."""
    return call.inputs[1]


@translates("GatherPacked")
def pick_steps(graph: Builder, call: Call) -> Value:
    x, steps = call.inputs
    end = end_marked_by(call.network, call.operands[1]) if (x.lead, steps.lead) == (2, 1) else None
    if end == "first":
        name = graph.op("Gather", x, 0, axis=1)
    elif end == "last":
        name = _steps_at(graph, x, graph.op("Sub", graph.lengths(x), 1))
    else:
        name = _steps_at(graph, _as_sequence(graph, x), graph.cast(steps, "int64"))
    return replace(call.result, name=name, lengths=steps.lengths)


@translates("ScatterPacked")
def place_steps(graph: Builder, call: Call) -> Value:
    x, steps, like = (_as_sequence(graph, each) for each in call.inputs)
    places = graph.unsqueeze(graph.cast(steps, "int64"), range(2, 2 + x.rank))
    zeros = graph.op("Expand", 0.0, [*graph.dynamic_sizes(like), *graph.sizes(x)])
    places, values = graph.op("Expand", places, graph.op("Shape", x)), graph.padded(x, 0)
    name = graph.scatter_sum(zeros, places, values, 1)
    return replace(call.result, name=name, lengths=like.lengths)


@translates("UnpackSequenceOp")
def unpack(graph: Builder, call: Call) -> list[str]:
    (x,) = call.inputs
    mask = graph.cast(graph.is_within(x, 0))
    steps = graph.padded(x, call["sequenceUnpackPaddingValue"])
    return [with_own_windows(graph, call, steps), mask]


@translates("ToSequenceOp", "ToSequenceLikeOp")
def to_sequence(graph: Builder, call: Call) -> Value:
    x, *more = call.inputs
    if not more:
        return replace(call.result, name=x.name)
    if call.function.op == "ToSequenceLikeOp":
        lengths, longest = more[0].lengths, graph.size(more[0], 1)
    else:
        lengths = graph.cast(graph.reshape(more[0], 1, []), "int64")
        longest = Size(graph, graph.op("ReduceMax", lengths))
    return replace(call.result, name=graph.slice(x, 1, 0, longest), lengths=lengths)


def only_moves_steps(call: Call) -> bool:
    """Tells whether each step of the result is one of the first operand's, or all zeros."""
    if call.function.op not in DELAYS:
        return call.function.op == "GatherPacked"
    return holds_only(call.network.array(call.operands[1]), 0)


def moved_ids(graph: Builder, call: Call) -> Value:
    """Does to the ids of one-hot rows what such a call would do to the rows."""
    (rows, other), shape = call.inputs, call.result.shape[:-1]
    ids = replace(rows, name=graph.cast(graph.ids[rows.name]), shape=shape)
    if call.function.op in DELAYS:
        none = Value(graph.tensor(-1.0), 0, (), graph.dtype)
        moved = replace(call.result, name=delay(graph, replace(call, inputs=[ids, none])))
    else:
        moved = pick_steps(graph, replace(call, inputs=[ids, other]))
    rank, classes = moved.lead + len(shape), rows.shape[-1] or 0
    return replace(moved, name=graph.one_hot(graph.cast(moved, "int64"), rank, classes))
