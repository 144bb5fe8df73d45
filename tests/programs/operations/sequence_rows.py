"""Operations along a sequence. A reference gets one sequence, with time as its first axis."""

import cntk
import numpy
from cntk import sequence
from rows import (
    SEQUENCE,
    Case,
    Input,
    any_shape,
    log_sum_exp,
    mostly_zeros,
    pick,
    public,
    row,
    sigmoid,
    whole,
)


def add_row(name, formula, gradient=True):
    @row("sequence." + name)
    def whole_sequences(random):
        return Case(
            [any_shape(random)], public("sequence." + name), formula, SEQUENCE, gradient, free=True
        )


add_row("first", lambda x: x[0])
add_row("last", lambda x: x[-1])
add_row("reduce_sum", lambda x: x.sum(0))
add_row("reduce_max", lambda x: x.max(0))
add_row("softmax", lambda x: numpy.exp(x - log_sum_exp(x, 0)))
add_row("is_first", lambda x: numpy.arange(len(x)) == 0, False)
add_row("is_last", lambda x: numpy.arange(len(x)) == len(x) - 1, False)


def delayed(x, steps, filling):
    padding = numpy.zeros((abs(steps),) + x.shape[1:]) + filling
    return numpy.concatenate([padding, x, padding])[abs(steps) - steps :][: len(x)]


@row("sequence.past_value", "sequence.future_value", "sequence.delay", "sequence.input_variable")
def by_some_steps(random):
    steps, shape = pick(random, 1, 2, 3), any_shape(random)
    function, sign = pick(
        random, (sequence.past_value, 1), (sequence.future_value, -1), (sequence.delay, 1)
    )

    def build(x):
        return function(x, cntk.parameter(shape, dtype=x.dtype, name="start"), steps)

    return Case([shape], build, lambda x, start: delayed(x, sign * steps, start), SEQUENCE)


@row("sequence.past_value")
def from_each_sequences_own_start(random):
    function, sign = pick(random, (sequence.past_value, 1), (sequence.future_value, -1))
    return Case(
        [(3,), Input((3,), is_sequence=False)],
        function,
        lambda x, start: delayed(x, sign, start),
        SEQUENCE,
    )


@row("sequence.slice")
def from_either_end(random):
    begin, end = pick(random, (0, 1), (1, 0), (0, -1), (-2, 0), (1, 2), (-2, -1))
    return Case(
        [any_shape(random)],
        lambda x: sequence.slice(x, begin, end),
        lambda x: x[begin : end or None],
        SEQUENCE,
    )


@row("sequence.broadcast_as")
def over_each_step(random):
    inputs = [Input(any_shape(random), is_sequence=False), Input((2,), has_gradient=False)]
    return Case(
        inputs, sequence.broadcast_as, lambda x, steps: numpy.array([x] * len(steps)), SEQUENCE
    )


def some_true(random, shape):
    truths = random.randint(0, 2, shape)
    truths[random.randint(len(truths))] = 1
    return truths


CONDITION = Input((), some_true, False)


@row("sequence.gather")
def the_true_steps(random):
    return Case(
        [any_shape(random), CONDITION], sequence.gather, lambda x, flags: x[flags > 0], SEQUENCE
    )


@row("sequence.scatter")
def back_among_zeros(random):
    def build(x, flags):
        return sequence.scatter(sequence.gather(x, flags), flags)

    return Case([(3,), CONDITION], build, lambda x, flags: x * flags[:, None], SEQUENCE)


@row("sequence.where")
def with_repeats(random):
    return Case(
        [Input((), whole(1, 4), False)],
        sequence.where,
        lambda x: numpy.arange(len(x)).repeat(x.astype(int)),
        SEQUENCE,
        False,
    )


@row("sequence.unpack")
def padded_and_masked(random):
    def build(x):
        values, mask = sequence.unpack(x, 0.5).outputs
        return cntk.reduce_sum(cntk.sin(values) * cntk.expand_dims(mask, -1), 0)

    return Case([(3,)], build, lambda x: numpy.sin(x).sum(0, keepdims=True), SEQUENCE)


@row("to_sequence_like")
def after_unpacking(random):
    def build(x):
        return cntk.to_sequence_like(cntk.sin(sequence.unpack(x, 0, no_mask_output=True)), x)

    return Case([any_shape(random)], build, numpy.sin, SEQUENCE)


@row("to_sequence")
def with_lengths(random):
    def lengths(random, shape):  # CNTK refuses them unless one is the longest possible
        return numpy.append(random.randint(1, 5, shape[0] - 1), 4)

    inputs = [Input((4, 3), is_sequence=False), Input((), lengths, False, is_sequence=False)]
    return Case(inputs, cntk.to_sequence, lambda x, length: x[: int(length)], SEQUENCE)


@row("sequence.reduce_sum")
def of_a_product(random):
    """CNTK joins these two into one node."""

    def build(x):
        return sequence.reduce_sum(cntk.times(x, cntk.parameter((4, 3), dtype=x.dtype, name="w")))

    return Case(
        [Input((4,), mostly_zeros, can_be_sparse=True)],
        build,
        lambda x, w: x.dot(w).sum(0),
        SEQUENCE,
    )


@row("sequence.reduce_sum")
def of_weighted_steps(random):
    return Case(
        [(1,), (3,)],
        lambda weight, x: sequence.reduce_sum(weight * x),
        lambda weight, x: (weight * x).sum(0),
        SEQUENCE,
    )


def cudnn_step(cell, x, h, c, w, r, bias, state_bias):
    """By the formulas of cuDNN's manual."""
    given, kept = w.dot(x) + bias, r.dot(h) + state_bias
    if cell == "lstm":
        i, f, g, o = numpy.split(given + kept, 4)
        c = sigmoid(f) * c + sigmoid(i) * numpy.tanh(g)
        return sigmoid(o) * numpy.tanh(c), c
    if cell == "gru":
        reset, keep, _ = numpy.split(sigmoid(given + kept), 3)
        return (1 - keep) * numpy.tanh(given[-len(h) :] + reset * kept[-len(h) :]) + keep * h, c
    return numpy.tanh(given + kept) if cell == "rnnTanh" else numpy.maximum(given + kept, 0), c


@row("optimized_rnnstack")
def each_cell(random):
    cell, gates = pick(random, ("lstm", 4), ("gru", 3), ("rnnTanh", 1), ("rnnReLU", 1))
    width, hidden = any_shape(random, 2, 2)
    layers, ways, rows = pick(random, 1, 2, 3), pick(random, 1, 2), gates * hidden
    shapes = [
        (rows, size)
        for n in range(layers * ways)
        for size in (ways * hidden if n >= ways else width, hidden)
    ]
    shapes += [(rows,)] * 2 * layers * ways
    ends = numpy.cumsum([numpy.prod(shape) for shape in shapes])

    def build(x):
        weights = cntk.parameter((int(ends[-1]) // hidden, hidden), dtype=x.dtype, name="weights")
        return cntk.optimized_rnnstack(x, weights, hidden, layers, ways == 2, cell)

    def reference(x, weights):
        parts = [
            part.reshape(shape) for part, shape in zip(numpy.split(weights.ravel(), ends), shapes)
        ]
        for layer in range(layers):
            y = numpy.zeros((len(x), ways, hidden))
            for way in range(ways):
                at, h, c = 2 * (layer * ways + way), numpy.zeros(hidden), numpy.zeros(hidden)
                own = parts[at : at + 2] + parts[2 * layers * ways + at :][:2]
                for step in list(range(len(x)))[:: 1 - 2 * way]:
                    h, c = cudnn_step(cell, x[step], h, c, *own)
                    y[step, way] = h
            x = y.reshape(len(x), -1)
        return x

    return Case([(width,)], build, reference, SEQUENCE)
