"""Operations that move numbers: slices, gather, crop, cast and top_k."""

import numpy
from drawing import cntk, functional, operation, torch
from graphs import Form, Operation

LONG_AXIS = 10**6


def _read_by_the_wheel(chosen, size):
    """It takes what lies between the bounds, where 0 is the end, and goes through that by the step.

    It does nothing if both bounds are 0.
    """
    if not chosen.start and not chosen.stop:
        return range(size)
    return range(size)[chosen.start : chosen.stop or None][:: chosen.step]


@operation(5)
def slices(draw):
    form, shape = Form(draw), draw.shape(draw.integer(1, 4))
    axis = draw.integer(0, len(shape) - 1)
    size, places = shape[axis], []
    while not places:
        near = [0, 1, 2, -1, -2, draw.integer(-size, size - 1)]
        bounds = [draw.pick(None, *[n for n in near if -size <= n < size]) for _ in range(2)]
        chosen = slice(*bounds, draw.pick(None, 1, -1, -1, 2, -2, 3, -3, 70))
        as_numpy, as_wheel = range(size)[chosen], _read_by_the_wheel(chosen, size)
        places = as_numpy or as_wheel
    draw.note(axis=axis, chosen=str(chosen))
    is_backward = (chosen.step or 1) < 0
    has_no_bounds = not (chosen.start or chosen.stop)
    if places != as_wheel or (is_backward and as_numpy) or (has_no_bounds and chosen.step):
        draw.differs("`x[::-1]`, `x[::2]`")
    if len(places) == 1 and abs(chosen.step or 1) > 1:
        draw.differs("a slice whose step is longer than its range")
    if not form.knows_shapes and is_backward and bool(as_numpy) != bool(range(LONG_AXIS)[chosen]):
        return slices(draw)  # a placeholder's axis counts as long
    before = (slice(None),) * axis
    key = draw.pick(
        before + (chosen,), (Ellipsis, chosen) + (slice(None),) * len(shape[axis + 1 :])
    )
    functions = (
        lambda x: x[key],
        [shape],
        [],
        lambda x: x[(slice(None),) + before + (list(places),)],
    )
    return Operation(draw, form, *functions, closeness="exact")


@operation()
def lists_of_places(draw):
    form, shape = Form(draw), draw.shape(draw.integer(1, 3))
    is_last = draw.happens()
    places = [draw.integer(0, shape[-is_last] - 1) for _ in range(draw.integer(1, 3))]
    key = (Ellipsis, places) if is_last else (places,)
    if is_last:
        draw.differs("a list after `...`")
    functions = lambda x: x[key], [shape], [], lambda x: x[(slice(None),) + key]
    return Operation(draw, form, *functions, closeness="exact")


@operation()
def padding(draw):
    form, shape = Form(draw), draw.shape(draw.integer(1, 4))
    mode, value = draw.pick(0, 0, 1, 2), draw.pick(0, 1.5)  # constant, reflected or symmetric
    pads = [
        tuple(draw.integer(0, 2 if size > 2 or not mode else 0) for _ in "ab") for size in shape
    ]
    draw.note(mode=mode, pads=pads)
    if form.axes == "recurrence" and not mode:
        draw.differs("`pad` with a constant, inside a recurrence")
    functions = lambda x: cntk.pad(x, pads, mode, value), [shape], []
    functions += (lambda x: functional.pad(x, sum(pads[::-1], ()), value=value),)
    return Operation(draw, form, *functions, closeness="exact")


@operation()
def rearranging(draw):
    form, shape = Form(draw), draw.shape(draw.integer(2, 5))
    order, axis = draw.numbers.permutation(len(shape)).tolist(), draw.integer(0, len(shape) - 1)
    function, in_torch = draw.pick(
        (lambda x: cntk.transpose(x, order), lambda x: x.permute(0, *[n + 1 for n in order])),
        (lambda x: cntk.swapaxes(x, 0, axis), lambda x: x.swapaxes(1, axis + 1)),
        (lambda x: cntk.splice(x, -x, x, axis=axis), lambda x: torch.cat([x, -x, x], axis + 1)),
    )
    if len(shape) == 5:
        draw.differs("six or more axes")
    return Operation(draw, form, function, [shape], [], in_torch, closeness="exact")


@operation(3)
def gather(draw):
    form = Form(draw, without=["recurrence", "inferred"])
    table, shape = draw.shape(draw.integer(1, 3), 2100), draw.shape(draw.integer(1, 3), 30)
    axis = draw.pick(None, draw.integer(-len(table), len(table) - 1))
    place = (axis or 0) % len(table)
    draw.note(table=table, axis=axis)
    if axis and len(shape) > 1:
        draw.differs("`gather` along a later axis")
    if draw.release == "2.6" and form.axes == "none":
        draw.differs("In CNTK 2.6, the gradient of `gather`")
    if len(table) != 2:
        draw.differs("of `gather` from a vector")

    def in_torch(indices, w):
        return w[(slice(None),) * place + (indices.long(),)].movedim(place, 0)

    numbers = [lambda size: draw.whole(size, 0, table[place] - 1)]
    if draw.happens(0.05):
        draw.is_refused("An index of `gather` outside its table", "is outside a table")
        numbers = [lambda size: numpy.full(size, table[place], draw.dtype)]
    functions = lambda x, w: cntk.gather(w, x, axis), [shape], [draw.normal(table)], in_torch
    return Operation(draw, form, *functions, numbers=numbers, fixed=[0], free=(0,))


@operation(2)
def crop(draw):
    form = Form(draw)
    shape = draw.shape(draw.integer(0, 2), 30) + (draw.integer(1, 40), draw.integer(1, 40))
    height, width = (draw.integer(1, size) for size in shape[-2:])
    top, left = draw.integer(0, shape[-2] - height), draw.integer(0, shape[-1] - width)
    if form.other_use or form.axes == "recurrence":
        draw.differs("`convolution_transpose`, `crop` or `cast`")

    def in_cntk(x):
        return cntk.crop_manual(
            x, cntk.constant(0, shape[:-2] + (height, width), draw.dtype.type), left, top
        )

    functions = in_cntk, [shape], [], lambda x: x[..., top : top + height, left : left + width]
    return Operation(draw, form, *functions, closeness="exact")


@operation(2)
def cast(draw):
    form, shape = Form(draw), draw.shape(draw.integer(1, 3))
    between = draw.pick(numpy.float16, numpy.float32, numpy.float64)
    draw.note(between=between.__name__)
    if between == numpy.float16 and form.axes == "recurrence":
        between = numpy.float32  # the gradient that goes round would not fit float16
    if form.other_use:
        draw.differs("`convolution_transpose`, `crop` or `cast`")
    if form.other_use == "before" and form.axes == "recurrence":
        draw.differs("A `cast` inside a recurrence")
    functions = lambda x: cntk.cast(cntk.cast(x, between), draw.dtype.type), [shape], []
    options = {"numbers": [draw.whole], "looseness": 1 if draw.dtype == "float32" else 1e4}
    return Operation(draw, form, *functions, lambda x: x * 1, **options)


@operation(2)
def top_k(draw):
    form, shape = Form(draw, without=["recurrence"]), draw.shape(draw.integer(1, 2), 2100)
    count, output, has_ties = draw.integer(1, min(shape[-1], 20)), draw.pick(0, 1), draw.happens()
    draw.note(count=count, output=output)
    if has_ties:
        draw.differs("`top_k` among equal numbers")

    def distinct(size):
        return draw.numbers.permutation(numpy.prod(size)).reshape(size).astype(draw.dtype)

    def in_torch(x):
        return torch.sort(x, descending=True, stable=True)[output][..., :count]

    functions = lambda x: cntk.combine([cntk.top_k(x, count).outputs[output]]), [shape], []
    options = {"numbers": [draw.whole if has_ties else distinct], "fixed": [0] * output}
    return Operation(draw, form, *functions, in_torch, **options)
