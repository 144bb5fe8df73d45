"""Convolution, pooling, unpooling and ROI pooling."""

import math

import numpy
from drawing import cntk, functional, operation, program, torch
from graphs import Form, Operation

NO_BATCH_AXIS = "of an operand with no batch axis"


class Geometry:
    def __init__(self, draw, ranks=(1, 2, 2, 2, 3), may_dilate=False):
        self.rank = draw.pick(*ranks)

        def each_axis(*choices):
            """Users give one number for all the axes more often than one for each."""
            same = draw.pick(*choices) if draw.happens() else None
            return tuple(draw.pick(*choices) if same is None else same for _ in range(self.rank))

        self.kernel = each_axis(1, 2, 2, 3, 3, 3, 4, 5, *[7] * (self.rank < 3))
        self.strides, self.padded = each_axis(1, 1, 1, 2, 2, 3, 4, 5), each_axis(False, True)
        is_dilated = may_dilate and draw.happens(0.25)
        self.dilation = each_axis(1, 2, 2, 3) if is_dilated else (1,) * self.rank
        self.spans = [(k - 1) * d + 1 for k, d in zip(self.kernel, self.dilation)]
        extra = draw.pick(*[(3, 40, 300), (3, 12, 32), (2, 6, 8)][self.rank - 1])
        self.sizes = tuple(span + draw.integer(0, extra) for span in self.spans)
        self.free = tuple(range(1, self.rank + 1))
        draw.note(**vars(self))

    def paddings(self, sizes):
        """CNTK centres the windows on the input. That can also cut its start off."""
        for size, span, stride, is_padded in zip(sizes, self.spans, self.strides, self.padded):
            reach = (size - 1) // stride * stride
            before = (span - 1) // 2 - (size - 1 - reach) // 2
            yield (before, reach + span - size - before) if is_padded else (0, 0)

    def pad(self, x, filling=0.0):
        amounts = [n for pair in list(self.paddings(x.shape[2:]))[::-1] for n in pair]
        return functional.pad(x, amounts, value=filling)

    def cuts_the_start(self):
        grown = [size + 3 for size in self.sizes]
        return any(pair[0] < 0 for x in (self.sizes, grown) for pair in self.paddings(x))

    def in_torch(self, name):
        return getattr(functional, name % self.rank)


def _channels(draw, geometry):
    most = 1 + 12000 // (numpy.prod(geometry.sizes) * numpy.prod(geometry.kernel) ** 0.5)
    return draw.pick(*[n for n in (1, 2, 3, 3, 4, 7, 8, 9, 16, 17, 32, 33) if n <= most])


def _rows_of_a_convolution(draw, form, geometry):
    if form.axes == "none":
        draw.differs(NO_BATCH_AXIS)
    if set(geometry.dilation) != {1}:
        draw.differs("On a CPU: dilated convolution")
    if geometry.cuts_the_start():
        draw.differs("whose stride is longer than its kernel")
    if geometry.rank == 1:
        draw.differs("A convolution along one axis")
    if draw.release != "2.7" and any(geometry.padded):
        draw.differs("In CNTK 2.5.1 and 2.6, a convolution or a pooling with padding")


@operation(11)
def convolution(draw):
    geometry = Geometry(draw, may_dilate=True)
    groups = draw.pick(1, 1, 1, 1, 2, 3, 8)
    # CNTK 2.5.1 slices the operand into its groups, and so must know its shape.
    late = ["by placeholders", "in a block", "under Function", "free"]
    form = Form(draw, without=late * (draw.release == "2.5.1" and groups > 1))
    channels, maps = (max(1, _channels(draw, geometry) // groups) for _ in range(2))
    options = {"strides": (channels * groups,) + geometry.strides, "groups": groups}
    options.update(auto_padding=[False] + list(geometry.padded), dilation=(1,) + geometry.dilation)
    # One number for all the axes reaches the channels too.
    if groups == 1 and len(set(geometry.dilation)) == 1 and draw.happens():
        options["dilation"] = geometry.dilation[0]
    if groups == 1 and all(geometry.padded) and draw.happens():
        del options["auto_padding"]
    if len(set(geometry.strides)) == 1 and geometry.strides[0] >= channels * groups:
        options["strides"] = draw.pick(options["strides"], geometry.strides[:1])
    draw.note(options=options, maps=maps)
    _rows_of_a_convolution(draw, form, geometry)
    if groups > 1:
        draw.differs("A grouped convolution")

    def in_torch(x, w):
        convolve = geometry.in_torch("conv%dd")
        return convolve(geometry.pad(x), w, None, geometry.strides, 0, geometry.dilation, groups)

    shapes = [(channels * groups,) + geometry.sizes]
    weights = [draw.normal((maps * groups, channels) + geometry.kernel)]
    function = lambda x, w: cntk.convolution(w, x, **options)  # noqa: E731
    return Operation(draw, form, function, shapes, weights, in_torch, free=geometry.free)


@operation(2)
def convolution_without_channels(draw):
    geometry = Geometry(draw, ranks=(1, 2))
    form = Form(draw, without=["by placeholders", "in a block", "under Function"])
    is_bare = geometry.rank == 1 and draw.happens()
    maps = () if is_bare else (draw.pick(1, 4, 9),)
    _rows_of_a_convolution(draw, form, geometry)
    if is_bare:
        draw.differs("A convolution along a bare vector")

    def in_cntk(x, w):
        options = {"auto_padding": list(geometry.padded), "reduction_rank": int(is_bare)}
        return cntk.convolution(w, x, geometry.strides, **options)

    def in_torch(x, w):
        kernels = w.reshape((-1, 1) + geometry.kernel)
        y = geometry.in_torch("conv%dd")(geometry.pad(x[:, None]), kernels, None, geometry.strides)
        return y[:, 0] if is_bare else y

    weights = [draw.normal(maps + geometry.kernel)]
    return Operation(draw, form, in_cntk, [geometry.sizes], weights, in_torch)


@operation()
def convolution_along_the_channels(draw):
    """The kernel is narrower than the first axis, and so slides along that too."""
    geometry, maps = Geometry(draw, ranks=(2, 3)), draw.pick(1, 3)
    geometry.sizes = (geometry.sizes[0] + 1,) + geometry.sizes[1:]
    if geometry.padded[0]:  # CNTK takes that only for a lone window
        geometry.strides = geometry.sizes[:1] + geometry.strides[1:]
    form = Form(draw)
    _rows_of_a_convolution(draw, form, geometry)
    draw.differs("one that slides along the channels")

    def in_cntk(x, w):
        return cntk.convolution(w, x, geometry.strides, auto_padding=list(geometry.padded))

    def in_torch(x, w):
        convolve = geometry.in_torch("conv%dd")
        return convolve(geometry.pad(x[:, None]), w[:, None], None, geometry.strides).flatten(1, 2)

    weights = [draw.normal((maps,) + geometry.kernel)]
    return Operation(draw, form, in_cntk, [geometry.sizes], weights, in_torch)


@operation(4)
def transposed_convolution(draw):
    geometry, form = Geometry(draw, may_dilate=True), Form(draw)
    geometry.sizes = tuple(-(-n // step) + 1 for n, step in zip(geometry.sizes, geometry.strides))
    sizes = tuple(max(size, span) for size, span in zip(geometry.sizes, geometry.spans))
    channels, maps = _channels(draw, geometry), draw.pick(1, 2, 3, 8, 9)
    draw.note(maps=maps)
    _rows_of_a_convolution(draw, form, geometry)
    if form.other_use:
        draw.differs("`convolution_transpose`, `crop` or `cast`")

    def in_cntk(x, w):
        padded, dilation = [False] + list(geometry.padded), (1,) + geometry.dilation
        return cntk.convolution_transpose(w, x, geometry.strides, [True], padded, None, dilation)

    def in_torch(x, w):
        convolve = geometry.in_torch("conv_transpose%dd")
        y = convolve(x, w, None, geometry.strides, dilation=geometry.dilation)
        for axis, (span, is_padded) in enumerate(zip(geometry.spans, geometry.padded), 2):
            y = y.narrow(axis, (span - 1) // 2, y.shape[axis] - span + 1) if is_padded else y
        return y

    weights = [draw.normal((channels, maps) + geometry.kernel)]
    return Operation(draw, form, in_cntk, [(channels,) + sizes], weights, in_torch)


def _pool(geometry, x, is_max, counts_padding=False):
    window = geometry.kernel, geometry.strides
    if is_max:
        return geometry.in_torch("max_pool%dd")(geometry.pad(x, -math.inf), *window)
    average = geometry.in_torch("avg_pool%dd")
    y, counted = (average(geometry.pad(z), *window) for z in (x, torch.ones_like(x)))
    return y if counts_padding else y / counted


@operation(7)
def pooling(draw):
    geometry, form, is_max, counts_padding = (
        Geometry(draw),
        Form(draw),
        draw.happens(),
        draw.happens(),
    )
    if draw.happens(0.15):  # global pooling
        geometry.kernel = geometry.spans = geometry.sizes
    rounds_up = form.axes not in ("none", "free") and draw.release == "2.7" and draw.happens(0.2)
    rounds_up = rounds_up and not any(geometry.padded)
    draw.note(is_max=is_max, counts_padding=counts_padding, rounds_up=rounds_up)
    if form.axes == "none":
        draw.differs(NO_BATCH_AXIS)
    if draw.release != "2.7" and any(geometry.padded):
        draw.differs("In CNTK 2.5.1 and 2.6, a convolution or a pooling with padding")
    for size, kernel, stride in zip(geometry.sizes, geometry.kernel, geometry.strides):
        if rounds_up and math.ceil((size - kernel) / stride) * stride >= size:
            draw.is_refused("A pooling window that lies wholly outside", "the last window starts")

    def in_cntk(x):
        kind = cntk.MAX_POOLING if is_max else cntk.AVG_POOLING
        window = geometry.kernel, geometry.strides, [False] + list(geometry.padded)
        return cntk.pooling(x, kind, *window, rounds_up, counts_padding)

    functions = in_cntk, [(_channels(draw, geometry),) + geometry.sizes], []
    functions += (lambda x: _pool(geometry, x, is_max, counts_padding),)
    numbers = [draw.pick(draw.normal, draw.whole)]
    return Operation(draw, form, *functions, free=geometry.free, numbers=numbers)


@operation()
def pooling_of_odd_ranks(draw):
    """The window lies along the last axes, whichever those are. It may reach the channels."""
    shape = tuple(draw.integer(2, 7) for _ in range(draw.integer(1, 5)))
    window = tuple(draw.integer(1, min(size, 3)) for size in shape[-draw.integer(1, len(shape)) :])
    strides, is_max = tuple(draw.integer(1, size) for size in window), draw.happens()
    padded = [draw.release == "2.7" and draw.happens(0.3) for _ in window]
    draw.note(window=window, strides=strides, padded=padded)

    def in_cntk(x):
        kind = cntk.MAX_POOLING if is_max else cntk.AVG_POOLING
        return cntk.pooling(x, kind, window, strides, padded)

    return Operation(draw, Form(draw, without=["none"]), in_cntk, [shape])


@operation(3)
def unpooling(draw):
    geometry, form = Geometry(draw, ranks=(1, 2, 2)), Form(draw, without=["free"])
    shape = (_channels(draw, geometry),) + geometry.sizes
    counts = zip(
        geometry.sizes, geometry.paddings(geometry.sizes), geometry.kernel, geometry.strides
    )
    pooled = shape[:1] + tuple((n + sum(pads) - k) // step + 1 for n, pads, k, step in counts)
    draw.differs("of `unpooling`")

    def in_cntk(values, image):
        window = geometry.kernel, geometry.strides, [False] + list(geometry.padded)
        return cntk.unpooling(values, image, cntk.MAX_UNPOOLING, *window)

    def in_torch(values, image):
        """Of the windows that share a maximum, the last one leaves its value there."""
        pool, window = geometry.in_torch("max_pool%dd"), (geometry.kernel, geometry.strides)
        found = pool(geometry.pad(image, -math.inf), *window, return_indices=True)[1]
        numbered = torch.arange(image.numel()).double().reshape(image.shape)
        places = geometry.pad(numbered).flatten(2).gather(2, found.flatten(2)).long().flatten()
        last = torch.zeros(image.numel()).long()
        last.scatter_reduce_(0, places, torch.arange(len(places)) + 1, "amax")
        return functional.pad(values.flatten(), (1, 0))[last].reshape(image.shape)

    options = {"numbers": [draw.normal, draw.pick(draw.normal, draw.whole)], "fixed": [1]}
    return Operation(draw, form, in_cntk, [pooled, shape], [], in_torch, **options)


@program()
def more_places_than_a_float_can_count(draw):
    """A float32 tells whole numbers apart only up to 2**24."""
    width, images = 4099, cntk.input_variable((1, 4099, 4099))
    values = cntk.input_variable(images.shape, needs_gradient=True)
    factors = draw.numbers.rand(width).astype("float32")
    draw.differs("of `unpooling`", wrong=0)
    y = cntk.unpooling(values, images, cntk.MAX_UNPOOLING, (1, 1)) * cntk.constant(factors)
    data = numpy.zeros((1,) + images.shape, "float32")
    return {"wrong": int((y.grad({values: data, images: data}, [values]) != factors).sum())}


@operation(2)
def roi_pooling(draw):
    form = Form(draw, without=["recurrence", "sequences", "none", "free"])
    channels, height, width = draw.pick(1, 3, 17), draw.integer(4, 20), draw.integer(4, 20)
    rows, columns, scale = draw.pick(1, 2, 4), draw.pick(1, 2, 4), draw.pick(1, 0.5)
    margin = draw.pick(0, 0, 3)
    if margin:
        draw.differs("with a box that starts outside the image")
    if height > width:
        draw.differs("for an image taller than it is wide")

    def boxes(shape):
        ends = [draw.whole(shape[:-1] + (2,), -margin, n - 1 + margin) for n in (width, height)]
        corners = [numpy.sort(each)[..., side] for side in (0, 1) for each in ends]
        return (numpy.stack(corners, -1) / scale).astype(draw.dtype)

    def spans(low, high, count):
        step = (high - low + 1) / count
        for n in range(count):
            ends = math.floor(n * step), math.ceil((n + 1) * step)
            yield slice(*(max(0, low + end) for end in ends))

    def in_torch(images, all_boxes):
        maxima = []
        for image, own in zip(images, (all_boxes * scale).long().tolist()):
            for left, top, right, bottom in own:
                for down in spans(top, bottom, rows):
                    for across in spans(left, right, columns):
                        cell = image[:, down, across].flatten(1)
                        maxima.append(cell.max(1)[0] if cell.numel() else cell.sum(1))
        return torch.stack(maxima).reshape(len(images), -1, rows, columns, channels).movedim(4, 2)

    def in_cntk(x, corners):
        return cntk.roipooling(x, corners, cntk.MAX_POOLING, (rows, columns), scale)

    shapes = [(channels, height, width), (draw.integer(1, 3), 4)]
    options = {"numbers": [draw.normal, boxes], "fixed": [1]}
    return Operation(draw, form, in_cntk, shapes, [], in_torch, **options)
