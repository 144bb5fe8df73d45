"""The primitives that move numbers about within a sample."""

import numpy

from cntk_env.models.convert.builder import END, Builder
from cntk_env.models.convert.call import Call, place_of, translates

CONSTANT, REFLECTED, MIRRORED = range(3)  # the kinds of padding


@translates("Reshape")
def reshape(graph: Builder, call: Call) -> str:
    (x,), wanted = call.inputs, call.result.shape
    if wanted.count(None) < 2:
        return graph.reshape(x, x.lead, [size or -1 for size in wanted])
    # Only some axes are replaced, and those before and after them keep their free sizes.
    after = max(0, min(x.rank, call["beginAxis"].index)) if call.get("beginAxis") else 0
    before = len(wanted) - after - len(call["newShape"])
    sizes = graph.sizes(x)
    middle = [size or -1 for size in wanted[before : len(wanted) - after]]
    return graph.reshape(x, x.lead, [*sizes[:before], *middle, *sizes[x.rank - after :]])


@translates("Squeeze")
def squeeze(graph: Builder, call: Call) -> str:
    (x,), kept, gone = call.inputs, [*call.result.shape], []
    for axis, size in enumerate(x.shape):
        if kept and kept[0] == size:
            kept.pop(0)
        else:
            gone.append(x.lead + axis)
    return graph.squeeze(x, gone)


@translates("TransposeAxes")
def transpose(graph: Builder, call: Call) -> str:
    (x,), rank = call.inputs, call.result.rank
    order = [place_of(axis, rank) for axis in reversed(call.get("axisVec", []))] or [*range(rank)]
    if call.get("axis1"):
        one, other = place_of(call["axis1"], rank), place_of(call["axis2"], rank)
        order[one], order[other] = other, one
    whole_order = [*range(x.lead), *(x.lead + axis for axis in order)]
    return graph.op("Transpose", graph.aligned(x, x.lead, rank), perm=whole_order)


@translates("Slice")
def cut(graph: Builder, call: Call) -> str:
    (x,), axes = call.inputs, call.each("axis")
    name, steps = x.name, call.each("sliceStrides") or [1] * len(axes)
    for axis, start, end, step in zip(
        axes, call.each("beginIndex"), call.each("endIndex"), steps, strict=True
    ):
        place = x.lead + place_of(axis, x.rank)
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
    every = [[1] * (rank - x.rank) + graph.sizes(x) for x in call.inputs]
    common = [next((size for size in sizes if size != 1), 1) for sizes in zip(*every, strict=True)]
    parts = []
    for x, sizes in zip(call.inputs, every, strict=True):
        wanted = [
            1 if axis == joined or size != 1 else common[axis] for axis, size in enumerate(sizes)
        ]
        fits = x.lead == lead and all(size == 1 for size in wanted)
        parts.append(graph.aligned(x, lead, rank) if fits else graph.spread(x, like, lead, wanted))
    return graph.op("Concat", *parts, axis=lead + joined)


@translates("Pad")
def pad(graph: Builder, call: Call) -> str:
    (x,) = call.inputs
    before, after = (
        [0] * x.lead + [*map(int, call[end][::-1])] for end in ("paddingHead", "paddingFoot")
    )
    if call["paddingMode"] == CONSTANT:
        return graph.pad(x, [*before, *after], call["paddingConstantValue"])
    name, edge = x.name, int(call["paddingMode"] == REFLECTED)  # only a mirror repeats the edge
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
