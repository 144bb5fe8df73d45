"""random_graphs.py FOLDER FIRST_SEED COUNT: saves random graphs, several in each file."""

import json
import os
import random
import sys

import cntk
import numpy
from cntk import layers, sequence

SIDE_BY_SIDE = 6


def weights(*shape):
    values = numpy.random.RandomState(random.randrange(1000)).normal(0, 0.5, shape)
    return cntk.parameter(init=values.astype("float32"))


def operand(rank, least=1, free=False):
    shape = [random.randint(least, 8) for _ in range(rank)]
    if free:
        shape[1:] = [random.choice([size, cntk.FreeDimension]) for size in shape[1:]]
    return random.choice([cntk.input_variable, sequence.input_variable])(tuple(shape))


def window(shape):
    kernel = tuple(random.randint(1, min(4, size) if size > 0 else 4) for size in shape)
    return (
        kernel,
        tuple(random.randint(1, 3) for _ in shape),
        [random.random() < 0.5 for _ in shape],
    )


def convolution():
    x = operand(random.randint(2, 4), 2, free=random.random() < 0.2)
    kernel, strides, padding = window(x.shape[1:])
    groups = 2 if x.shape[0] % 2 == 0 and len(kernel) == 2 and random.random() < 0.3 else 1
    dilation = (1,) + tuple(random.choice([1, 1, 1, 2]) if size > 6 else 1 for size in x.shape[1:])
    kernels = weights(4, x.shape[0] // groups, *kernel)
    return cntk.convolution(
        kernels,
        x,
        (x.shape[0],) + strides,
        [True],
        [False] + padding,
        dilation=dilation,
        groups=groups,
    )


def convolution_along_every_axis():
    x = operand(random.randint(2, 4), 2)
    kernel, strides, padding = window(x.shape)
    return cntk.convolution(weights(random.randint(1, 3), *kernel), x, strides, [True], padding)


def transposed_convolution():
    x = operand(random.randint(2, 4), 4)
    kernel, strides, padding = window(x.shape[1:])
    sizes = [
        (size - 1) * stride + (1 if is_padded else width) + random.randrange(stride)
        for size, width, stride, is_padded in zip(x.shape[1:], kernel, strides, padding)
    ]
    options = random.choice([{}, {"output_shape": (3,) + tuple(sizes)}])
    return cntk.convolution_transpose(
        weights(x.shape[0], 3, *kernel), x, (3,) + strides, [True], [False] + padding, **options
    )


def pooling():
    x = operand(random.randint(1, 5), 2, free=random.random() < 0.2)
    kernel, strides, padding = window(x.shape[-random.randint(1, len(x.shape)) :])
    kind, include_pad = random.choice([cntk.MAX_POOLING, cntk.AVG_POOLING]), random.random() < 0.3
    rounds_up = not any(padding) and all(map(int.__ge__, kernel, strides)) and random.random() < 0.5
    return cntk.pooling(x, kind, kernel, strides, padding, rounds_up, include_pad)


def reduction():
    x = operand(random.randint(1, 4))
    rank = len(x.shape)
    some = [
        axis - random.choice([0, rank])
        for axis in random.sample(range(rank), random.randint(1, rank))
    ]
    if random.random() < 0.2:
        return random.choice([cntk.argmax, cntk.argmin, cntk.softmax])(
            x, random.choice([some[0], None])
        )
    choices = [some, some, None, cntk.Axis.all_axes()]
    choices += [some + [cntk.Axis.default_batch_axis()]] * (len(x.dynamic_axes) == 1)
    name = random.choice(["sum", "mean", "max", "min", "log_sum_exp", "l1", "l2", "sum_square"])
    return getattr(cntk, "reduce_" + name)(
        x, random.choice(choices), keepdims=random.random() < 0.5
    )


def own_loop(x, backwards):
    earlier, delay = cntk.placeholder(), sequence.future_value if backwards else sequence.past_value
    delayed = delay(earlier, weights(3), random.randint(1, 3))
    state = cntk.tanh(cntk.times(x, weights(x.shape[0], 3)) + cntk.times(delayed, weights(3, 3)))
    return state.replace_placeholders({earlier: state.output})


def recurrence():
    x = sequence.input_variable(random.randint(1, 5))
    if random.random() < 0.5:  # sequences of several lengths
        x = sequence.gather(x, cntk.element_or(sequence.is_first(x), cntk.greater(x[0], 0)))
    for _ in range(random.randint(1, 2)):
        cell = random.choice(
            [layers.LSTM(3), layers.GRU(4), layers.RNNStep(2), layers.LSTM(2, 4), None]
        )
        backwards, start = random.random() < 0.5, random.choice([0, 0.3])
        x = layers.Recurrence(cell, backwards, start)(x) if cell else own_loop(x, backwards)
    ends = [
        sequence.last,
        sequence.first,
        sequence.reduce_sum,
        sequence.softmax,
        sequence.future_value,
    ]
    return random.choice(ends + [cntk.alias] * 3)(x)


KINDS = [
    convolution,
    convolution_along_every_axis,
    transposed_convolution,
    pooling,
    reduction,
    recurrence,
]


def runs_in_cntk(graph):
    """CNTK refuses some of what it lets one build."""
    if not os.fork():  # and it crashes on some
        try:
            (x,) = graph.arguments
            shape = (2, 3)[: len(x.dynamic_axes)] + tuple(n if n > 0 else 9 for n in x.shape)
            graph.eval({x: list(numpy.ones(shape, "float32"))})
            os._exit(0)
        except (RuntimeError, ValueError) as error:
            os._exit("Dilated" not in str(error))
    return os.wait()[1] == 0


def main(folder, first_seed, count, side_by_side=SIDE_BY_SIDE):
    os.chdir(folder)
    for seed in range(int(first_seed), int(first_seed) + int(count)):
        random.seed(seed)
        cntk.cntk_py.set_fixed_random_seed(seed)
        kind, graphs = KINDS[seed % len(KINDS)], []
        while len(graphs) < int(side_by_side):
            try:
                graph = kind()
            except (RuntimeError, ValueError):
                continue
            graphs += [graph] * runs_in_cntk(graph)
        cntk.combine(graphs).save("{}_{}.model".format(kind.__name__, seed))
    print(json.dumps(int(count)))


if __name__ == "__main__":
    main(*sys.argv[1:])
