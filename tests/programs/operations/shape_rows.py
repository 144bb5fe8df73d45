"""Operations that move numbers about."""

import cntk
import numpy
from rows import BATCH, Case, Input, any_axis, any_shape, pick, row, whole


def alike(shape, function, **options):
    """For a function that both CNTK's variables and numpy's arrays can take."""
    return Case([shape], lambda x: function(x) * 1, function, **options)


@row("slice")
def by_python(random):
    shape = any_shape(random, smallest=2)

    def any_slice(size):
        while True:
            start, stop = (pick(random, None, int(random.randint(-size, size))) for _ in range(2))
            drawn = slice(start, stop, pick(random, None, 1, 2, 3, -1, -2))
            if list(range(size))[drawn]:
                return drawn

    slices = tuple(map(any_slice, shape))
    return alike(shape, lambda x: x[slices])


@row("slice")
def by_a_list_after_an_ellipsis(random):
    return alike(any_shape(random) + (4,), lambda x: x[..., [3, 0, 0]])


@row("slice")
def along_two_axes(random):
    return Case(
        [(4, 3, 5)],
        lambda x: cntk.slice(x, [0, 2], [1, -4], [0, 4], [1, 2]),
        lambda x: x[1:, :, -4:4:2],
        free=True,
    )


@row("reshape")
def with_an_inferred_size(random):
    shape = any_shape(random)
    return Case(
        [shape + (6,)], lambda x: cntk.reshape(x, (-1, 2, 3)), lambda x: x.reshape(-1, 2, 3)
    )


@row("reshape")
def of_some_axes(random):
    return Case(
        [(3, 2, 4, 5)],
        lambda x: cntk.reshape(x, (8,), 1, 3),
        lambda x: x.reshape(-1, 8, 5),
        free=True,
    )


@row("flatten")
def at_an_axis(random):
    shape = any_shape(random, 2, 4)
    axis = int(random.randint(1, len(shape)))
    return Case(
        [shape], lambda x: cntk.flatten(x, axis), lambda x: x.reshape(numpy.prod(shape[:axis]), -1)
    )


@row("expand_dims")
def anywhere(random):
    shape = any_shape(random)
    axis = any_axis(random, shape)
    return Case([shape], lambda x: cntk.expand_dims(x, axis), lambda x: numpy.expand_dims(x, axis))


@row("squeeze")
def all_or_one(random):
    axes = pick(random, None, 1, -1)
    return Case([(3, 1, 2, 1)], lambda x: cntk.squeeze(x, axes), lambda x: x.squeeze(axes))


@row("swapaxes")
def any_two(random):
    shape = any_shape(random, 2, 4)
    first, second = any_axis(random, shape), any_axis(random, shape)
    return Case(
        [shape],
        lambda x: cntk.swapaxes(x, first, second),
        lambda x: x.swapaxes(first, second),
        free=True,
    )


@row("transpose")
def in_any_order(random):
    shape = any_shape(random, 2, 4)
    order = random.permutation(len(shape)).tolist()
    return Case(
        [shape], lambda x: cntk.transpose(x, order), lambda x: x.transpose(order), free=True
    )


@row("splice")
def of_three(random):
    shape = any_shape(random)
    axis = any_axis(random, shape)
    shapes = [
        numpy.where(numpy.arange(len(shape)) == axis % len(shape), n, shape).tolist()
        for n in (2, 1, 3)
    ]
    return Case(
        shapes,
        lambda *parts: cntk.splice(*parts, axis=axis),
        lambda *parts: numpy.concatenate(parts, axis),
    )


@row("pad")
def in_each_mode(random):
    shape = any_shape(random, smallest=3)
    pattern, mode = [tuple(random.randint(0, 3, 2).tolist()) for _ in shape], int(random.randint(3))
    filling = {} if mode else {"constant_values": 0.5}

    def reference(x):
        return numpy.pad(x, pattern, ["constant", "reflect", "symmetric"][mode], **filling)

    return Case([shape], lambda x: cntk.pad(x, pattern, mode, 0.5), reference, free=True)


@row("depth_to_space")
def in_blocks(random):
    def reference(x):
        return x.reshape(2, 2, 3, 2, 4).transpose(2, 3, 0, 4, 1).reshape(3, 4, 8)

    return Case([(12, 2, 4)], lambda x: cntk.depth_to_space(x, 2), reference)


@row("space_to_depth")
def from_blocks(random):
    def reference(x):
        return x.reshape(3, 2, 2, 4, 2).transpose(2, 4, 0, 1, 3).reshape(12, 2, 4)

    return Case([(3, 4, 8)], lambda x: cntk.space_to_depth(x, 2), reference)


@row("crop_manual")
def at_an_offset(random):
    left, top = random.randint(0, 3, 2).tolist()
    inputs = [(2, 6, 7), Input((2, 3, 4), has_gradient=False)]
    return Case(
        inputs,
        lambda x, size: cntk.crop_manual(x, size, left, top),
        lambda x, _: x[:, top : top + 3, left : left + 4],
    )


@row("crop_automatic", "crop_automatic_with_ancestors")
def to_what_a_pooling_keeps(random):
    has_ancestors = random.rand() < 0.5

    def build(x):
        whole_image, pooled = cntk.sin(x), cntk.pooling(x, cntk.MAX_POOLING, (3, 3))
        if has_ancestors:
            return cntk.crop_automatic_with_ancestors(whole_image, pooled, x, x)
        return cntk.crop_automatic(whole_image, pooled)

    return Case([(2, 6, 7)], build, lambda x: numpy.sin(x)[:, 1:-1, 1:-1])


@row("gather")
def from_a_table(random):
    shape = any_shape(random)
    axis = pick(random, None, any_axis(random, shape))
    indices = Input(any_shape(random, 0, 2), whole(0, shape[axis or 0]), False)

    def build(x):
        return cntk.gather(
            cntk.parameter(shape, dtype=x.dtype, name="table"), x, *[axis] * (axis is not None)
        )

    return Case([indices], build, lambda x, table: table.take(x.astype(int), axis or 0))


@row("one_hot")
def along_an_axis(random):
    shape = any_shape(random, 1, 2)
    axis = pick(random, -1, 0)

    def reference(x):
        return numpy.moveaxis(numpy.eye(5)[x.astype(int)], -1, axis)

    return Case(
        [Input(shape, whole(0, 5), False)],
        lambda x: cntk.one_hot(x, 5, axis=axis),
        reference,
        gradient=False,
    )


@row("eye_like")
def of_a_parameter(random):
    def build(x):
        return x * cntk.eye_like(cntk.constant(1, (3, 4), x.dtype), sparse_output=False)

    return Case([(3, 4)], build, lambda x: x * numpy.eye(3, 4))


@row("unpack_batch", "to_batch")
def and_back(random):
    def build(x):
        unpacked = cntk.unpack_batch(x)
        return cntk.to_batch(unpacked - cntk.reduce_max(unpacked, 0))

    return Case([any_shape(random)], build, lambda x: x - x.max(0), BATCH, takes_sequences=False)


@row("reconcile_dynamic_axes")
def of_a_parameter_with_the_batch(random):
    def build(x):
        return cntk.reconcile_dynamic_axes(cntk.parameter(3, dtype=x.dtype, name="p"), x)

    return Case([Input((2,), has_gradient=False)], build, lambda _, p: p)
