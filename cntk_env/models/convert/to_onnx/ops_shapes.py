"""The primitives that move numbers about within a sample."""

import numpy

from cntk_env.models.convert import cropping, shapes
from cntk_env.models.convert.call import Call, place_of
from cntk_env.models.convert.to_onnx.builder import END, Builder, translates


@translates("Reshape")
def reshape(graph: Builder, call: Call) -> str:
    (x,) = call.inputs
    return graph.reshape(x, x.lead, shapes.reshaped(call, graph.sizes))


@translates("Squeeze")
def squeeze(graph: Builder, call: Call) -> str:
    return graph.squeeze(call.inputs[0], shapes.squeezed_axes(call))


@translates("TransposeAxes")
def transpose(graph: Builder, call: Call) -> str:
    (x,), order = call.inputs, shapes.transposed_order(call)
    return graph.op("Transpose", graph.aligned(x, x.lead, call.result.rank), perm=order)


@translates("Slice")
def cut(graph: Builder, call: Call) -> str:
    name = call.inputs[0].name
    for place, start, end, step in shapes.slices(call):
        name = graph.slice(name, place, start, end or END, max(step, 1))
        if step < 0:
            name = graph.slice(name, place, -1, -END, step)
    return name


@translates("Splice")
def splice(graph: Builder, call: Call) -> str:
    """Its operands are broadcast along every axis but the one that joins them."""
    lead, rank = call.result.lead, call.result.rank
    joined = place_of(call["axis"], rank)
    like = max(call.inputs, key=lambda x: x.lead)
    parts = []
    for x, wanted in zip(call.inputs, shapes.spliced(call, graph.sizes), strict=True):
        fits = x.lead == lead and all(size == 1 for size in wanted)
        parts.append(graph.aligned(x, lead, rank) if fits else graph.spread(x, like, lead, wanted))
    return graph.op("Concat", *parts, axis=lead + joined)


@translates("Pad")
def pad(graph: Builder, call: Call) -> str:
    (x,), (before, after) = call.inputs, shapes.pads(call)
    if call["paddingMode"] == shapes.CONSTANT:
        return graph.pad(x, [*before, *after], call["paddingConstantValue"])
    name, edge = (
        x.name,
        int(call["paddingMode"] == shapes.REFLECTED),
    )  # only a mirror repeats the edge
    for axis, (head, foot) in enumerate(zip(before, after, strict=True)):
        parts = [graph.slice(name, axis, head - 1 + edge, 0 if edge else -END, -1)] if head else []
        parts += (
            [name, graph.slice(name, axis, -1 - edge, -1 - edge - foot, -1)] if foot else [name]
        )
        name = graph.op("Concat", *parts, axis=axis) if head or foot else name
    return name


@translates("OneHotOp")
def one_hot(graph: Builder, call: Call) -> str:
    """An index outside the classes gives zeros."""
    (x,), rank = call.inputs, call.result.rank
    axis, count = place_of(call["onehotAxis"], rank), int(call["numClass"])
    if axis == rank - 1:
        is_empty = graph.op(
            "Or", graph.op("Less", x, 0.0), graph.op("GreaterOrEqual", x, float(count))
        )
        ids = graph.cast(graph.op("Where", is_empty, -1.0, x), "int64")
        return graph.one_hot(ids, x.lead + x.rank, count)
    classes = numpy.arange(count, dtype=x.dtype).reshape(-1, *[1] * (rank - 1 - axis))
    indices = graph.unsqueeze(graph.op("Floor", x), [x.lead + axis])
    return graph.cast(graph.op("Equal", indices, classes))


@translates("Gather")
def gather(graph: Builder, call: Call) -> str:
    """A negative index gives zeros."""
    indices, table = call.inputs
    rows = graph.op("Gather", table, graph.cast(graph.op("Relu", indices), "int64"))
    end = indices.lead + indices.rank
    is_negative = graph.unsqueeze(graph.op("Less", indices, 0.0), range(end, end + table.rank - 1))
    return graph.op("Where", is_negative, 0.0, rows)


@translates("EyeLikeOp")
def eye(graph: Builder, call: Call) -> str:
    rows, columns = (graph.count_to(graph.size(call.inputs[0], axis)) for axis in (0, 1))
    return graph.cast(graph.op("Equal", graph.unsqueeze(rows, [1]), columns))


@translates("Crop")
def crop(graph: Builder, call: Call) -> str:
    x, model = call.inputs[:2]
    name, operands = x.name, call.operands
    for axis in (0, 1):
        start = cropping.offset(call, operands, call.function.attributes, axis)
        name = graph.slice(name, -1 - axis, start, start + graph.sizes(model)[-1 - axis])
    return name
