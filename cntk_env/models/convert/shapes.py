"""Reads from a primitive's attributes what it does to the axes. Places count the dynamic ones."""

from collections.abc import Callable

from cntk_env.models.convert.call import Call, Value, place_of
from cntk_env.models.convert.sliding import Dim
from cntk_env.models.dictionary import DYNAMIC

Sizes = Callable[[Value], list[Dim]]  # a target's way to the sizes of one sample
CONSTANT, REFLECTED, MIRRORED = range(3)  # the kinds of padding
# The indices of "all static axes" and "all axes". Their names have changed over the releases.
EVERY_STATIC_AXIS = (DYNAMIC - 1, DYNAMIC - 4)


def reduced_axes(call: Call) -> tuple[list[int], list[int]]:
    """Returns the places of the dynamic axes, and of the static ones."""
    (x,), axes = call.inputs, call.each("axis")
    dynamic = [*range(call.result.lead, x.lead)]
    if any(axis.index in EVERY_STATIC_AXIS for axis in axes):
        return dynamic, [*range(x.lead, x.lead + x.rank)]
    places = {place_of(axis, x.rank) for axis in axes if axis.index < DYNAMIC - 16}
    return dynamic, sorted(x.lead + place for place in places if place >= 0)


def reshaped(call: Call, sizes_of: Sizes) -> list[Dim]:
    """Gives the sizes of the result's samples. One may be -1, for what is left."""
    (x,), wanted = call.inputs, call.result.shape
    if wanted.count(None) < 2:
        return [size or -1 for size in wanted]
    # Only some axes are replaced, and those before and after them keep their free sizes.
    after = max(0, min(x.rank, call["beginAxis"].index)) if call.get("beginAxis") else 0
    before = len(wanted) - after - len(call["newShape"])
    sizes = sizes_of(x)
    middle = [size or -1 for size in wanted[before : len(wanted) - after]]
    return [*sizes[:before], *middle, *sizes[x.rank - after :]]


def squeezed_axes(call: Call) -> list[int]:
    (x,), kept, gone = call.inputs, [*call.result.shape], []
    for axis, size in enumerate(x.shape):
        if kept and kept[0] == size:
            kept.pop(0)
        else:
            gone.append(x.lead + axis)
    return gone


def transposed_order(call: Call) -> list[int]:
    """The operand first gets as many axes as the result has."""
    (x,), rank = call.inputs, call.result.rank
    order = [place_of(axis, rank) for axis in reversed(call.get("axisVec", []))] or [*range(rank)]
    if call.get("axis1"):
        one, other = place_of(call["axis1"], rank), place_of(call["axis2"], rank)
        order[one], order[other] = other, one
    return [*range(x.lead), *(x.lead + axis for axis in order)]


def slices(call: Call) -> list[tuple[int, int, int, int]]:
    """Gives the place, start, end and step of each. An end of 0 is the axis's own.

    A negative step goes backwards through what the start and the end have cut out.
    """
    (x,), axes = call.inputs, call.each("axis")
    places = [x.lead + place_of(axis, x.rank) for axis in axes]
    steps = call.each("sliceStrides") or [1] * len(axes)
    return [*zip(places, call.each("beginIndex"), call.each("endIndex"), steps, strict=True)]


def pads(call: Call) -> tuple[list[int], list[int]]:
    """Gives what comes before each axis, and what comes after."""
    none = [0] * call.inputs[0].lead
    before, after = ([*map(int, call[end][::-1])] for end in ("paddingHead", "paddingFoot"))
    return none + before, none + after


def spliced(call: Call, sizes_of: Sizes) -> list[list[Dim]]:
    """Gives how often each operand is repeated along each static axis, before they are joined."""
    rank = call.result.rank
    joined = place_of(call["axis"], rank)
    every = [[1] * (rank - x.rank) + sizes_of(x) for x in call.inputs]
    common = [next((size for size in sizes if size != 1), 1) for sizes in zip(*every, strict=True)]
    return [
        [1 if axis == joined or size != 1 else common[axis] for axis, size in enumerate(sizes)]
        for sizes in every
    ]
