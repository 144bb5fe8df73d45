"""The layers library."""

import cntk
import numpy
from cntk import layers
from numpy import tanh
from reduction_rows import convolved, normalised, spread, unpooled, windows
from rows import BATCH, SEQUENCE, Case, Input, any_shape, log_sum_exp, one_hot, pick, row, sigmoid
from sequence_rows import delayed


def applying(make, *settings, **options):
    """A layer is made anew for each network, in that network's type."""
    return lambda *inputs: make(*settings, **options)(*inputs)


@row("layers.Dense")
def of_all_axes_or_the_last(random):
    shape, own = any_shape(random), any_shape(random, 1, 2)
    options = pick(random, {}, {"input_rank": 1}, {"map_rank": len(shape) - 1})
    build = applying(layers.Dense, own, cntk.tanh, **options)
    return Case(
        [shape], build, lambda x, W, b: tanh(numpy.tensordot(x, W, 1 if options else x.ndim) + b)
    )


@row("layers.Embedding")
def of_words(random):
    return Case(
        [Input((7,), one_hot, False, True)], applying(layers.Embedding, 3), lambda x, E: x.dot(E)
    )


@row("layers.Convolution", "layers.Convolution1D", "layers.Convolution2D", "layers.Convolution3D")
def with_a_bias(random):
    kernel, is_padded = pick(random, (3,), (3, 3), (3, 1, 3)), random.rand() < 0.5
    make = pick(random, layers.Convolution, getattr(layers, "Convolution%dD" % len(kernel)))

    def reference(x, W, b):
        return (
            convolved(
                numpy.pad(x, [(0, 0)] + [(k // 2 * is_padded,) * 2 for k in kernel], "constant"), W
            )
            + b
        )

    return Case(
        [(2,) + (4,) * len(kernel)], applying(make, kernel, 3, pad=bool(is_padded)), reference
    )


@row("layers.SequentialConvolution")
def along_time(random):
    make = pick(
        random,
        layers.SequentialConvolution,
        lambda *given, **more: layers.Convolution(*given, sequential=True, **more),
    )

    def reference(x, W, b):
        padded = numpy.pad(x.T, [(0, 0), (1, 1)], "constant")
        return convolved(padded, W.reshape(4, 2, 3)).T + b.ravel()

    return Case(
        [(2,)], lambda x: cntk.reshape(make((3,), 4, pad=True)(x), (4,)), reference, SEQUENCE
    )


@row(
    "layers.ConvolutionTranspose", *["layers.ConvolutionTranspose%dD" % rank for rank in (1, 2, 3)]
)
def widening(random):
    rank = pick(random, 1, 2, 3)
    make = pick(
        random, layers.ConvolutionTranspose, getattr(layers, "ConvolutionTranspose%dD" % rank)
    )
    return Case(
        [(2,) + (3,) * rank],
        applying(make, (2,) * rank, 3, strides=2),
        lambda x, W, b: spread(x, W, 2) + b,
    )


@row("layers.MaxPooling", "layers.AveragePooling")
def in_windows(random):
    make, formula = pick(
        random, (layers.MaxPooling, numpy.max), (layers.AveragePooling, numpy.mean)
    )
    return Case(
        [(2, 4, 5)], applying(make, (2, 2), 2), lambda x: formula(windows(x, (2, 2), 2), (3, 4))
    )


@row("layers.GlobalMaxPooling", "layers.GlobalAveragePooling")
def of_each_channel(random):
    make, formula = pick(
        random, (layers.GlobalMaxPooling, numpy.max), (layers.GlobalAveragePooling, numpy.mean)
    )
    return Case([(2, 4, 5)], applying(make), lambda x: formula(x, (1, 2), keepdims=True), free=True)


@row("layers.MaxUnpooling")
def after_pooling(random):
    inputs = [(2, 2, 3), Input((2, 4, 6), has_gradient=False)]
    return Case(inputs, applying(layers.MaxUnpooling, (2, 2), 2), unpooled)


@row("layers.BatchNormalization")
def in_training(random):
    def reference(x, scale, bias):
        return normalised(x, 0, scale, bias)

    return Case([(3,)], applying(layers.BatchNormalization), reference, BATCH, training=True)


@row("layers.LayerNormalization")
def of_each_sample(random):
    def reference(x, scale, bias):
        return (x - x.mean()) / (x.std() + 2**-10) * scale + bias

    return Case([(6,)], applying(layers.LayerNormalization, epsilon=2**-10), reference)


@row("layers.Stabilizer")
def scaling(random):
    return Case(
        [(3,)],
        applying(layers.Stabilizer),
        lambda x, alpha: x * numpy.log1p(numpy.exp(4 * alpha)) / 4,
    )


@row(
    *[
        "layers." + name
        for name in ("Sequential", "For", "Activation", "Label", "ResNetBlock", "SequentialClique")
    ]
)
def composed(random):
    def build(x):
        sines = layers.For(range(2), lambda: layers.Activation(cntk.sin))
        clique = layers.SequentialClique([cntk.tanh, cntk.cos])
        return layers.Sequential(
            [sines, layers.Label("middle"), layers.ResNetBlock(cntk.cos), clique]
        )(x)

    def reference(x):
        x = numpy.sin(numpy.sin(x))
        for function in (numpy.cos, tanh):
            x = x + function(x)
        return numpy.cos(x)

    return Case([any_shape(random)], build, reference, free=True)


def lstm(x, h, c, W, H, b, Ci=0, Cf=0, Co=0):
    i, g, f, o = numpy.split(x.dot(W) + h.dot(H) + b, 4)
    c = sigmoid(f + Cf * c) * c + sigmoid(i + Ci * c) * tanh(g)
    return sigmoid(o + Co * c) * tanh(c), c


def gru(x, h, c, W, H, H1, b):
    given = x.dot(W) + b
    keep, reset = numpy.split(sigmoid(given[: -len(h)] + h.dot(H)), 2)
    return (1 - keep) * tanh(given[-len(h) :] + (reset * h).dot(H1)) + keep * h, c


def plain(x, h, c, W, H, b):
    return sigmoid(x.dot(W) + h.dot(H) + b), c


def recur(step, x, h, backwards, weights):
    c, states = h, []
    for each in x[::-1] if backwards else x:
        h, c = step(each, h, c, **weights)
        states.append(h)
    return numpy.array(states)


@row(*["layers." + name for name in ("Recurrence", "Fold", "LSTM", "GRU", "RNNStep", "RNNUnit")])
def each_cell(random):
    def with_peepholes(size):
        return layers.LSTM(size, use_peepholes=True)

    cells = (
        (layers.LSTM, lstm),
        (with_peepholes, lstm),
        (layers.GRU, gru),
        (layers.RNNStep, plain),
        (layers.RNNUnit, plain),
    )
    (cell, step), backwards, folds = (
        pick(random, *cells),
        pick(random, False, True),
        pick(random, False, True),
    )

    def build(x):
        return (layers.Fold if folds else layers.Recurrence)(cell(3), backwards, 0.5)(x)

    def reference(x, **weights):
        states = recur(step, x, numpy.full(3, 0.5), backwards, weights)
        return states[-1] if folds else states[::-1] if backwards else states

    return Case([(2,)], build, reference, SEQUENCE)


@row("layers.RecurrenceFrom")
def from_a_given_state(random):
    inputs = [Input((3,), is_sequence=False), (2,)]
    return Case(
        inputs,
        lambda h, x: layers.RecurrenceFrom(layers.GRU(3))(h, x),
        lambda h, x, **weights: recur(gru, x, h, False, weights),
        SEQUENCE,
    )


@row("layers.ForwardDeclaration")
def a_running_sum(random):
    def build(x):
        total = layers.ForwardDeclaration()
        result = cntk.sequence.past_value(total) + x
        total.resolve_to(result)
        return result

    return Case([any_shape(random)], build, lambda x: x.cumsum(0), SEQUENCE)


@row("layers.Delay")
def either_way(random):
    steps = pick(random, -2, -1, 1, 2)
    return Case(
        [(3,)], applying(layers.Delay, steps, 0.5), lambda x: delayed(x, steps, 0.5), SEQUENCE
    )


@row("layers.UnfoldFrom")
def for_as_many_steps(random):
    def reference(state, steps):
        states = [numpy.sin(state)]
        while len(states) < len(steps):
            states.append(numpy.sin(states[-1]))
        return numpy.array(states)

    inputs = [Input((3,), is_sequence=False), Input((2,), has_gradient=False)]
    return Case(
        inputs, applying(layers.UnfoldFrom, lambda state: cntk.sin(state)), reference, SEQUENCE
    )


@row("layers.PastValueWindow")
def of_the_last_steps(random):
    def build(x):
        values, is_valid = layers.PastValueWindow(3, -2)(x).outputs
        return values + is_valid

    return Case(
        [(2,)],
        build,
        lambda x: numpy.concatenate([x[::-1] + 1, numpy.zeros((3, 2))])[:3],
        SEQUENCE,
        takes_float64=False,
    )


@row("layers.AttentionModel")
def over_an_encoder(random):
    def build(states, query):
        model = layers.AttentionModel(4, enable_self_stabilization=False)(states, query)
        names = {(3, 4): "of_states", (2, 4): "of_query", (4, 1): "scoring"}
        named = {
            old: cntk.parameter(old.shape, dtype=old.dtype, name=names[old.shape])
            for old in model.parameters
        }
        return cntk.reshape(model.clone("share", named), (3,))

    def reference(states, query, of_states, of_query, scoring):
        scores = tanh(states.dot(of_states) + query.dot(of_query)).dot(scoring)
        return (numpy.exp(scores - log_sum_exp(scores)) * states).sum(0)

    return Case([(3,), Input((2,), is_sequence=False)], build, reference, SEQUENCE)
