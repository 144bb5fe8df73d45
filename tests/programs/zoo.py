"""Small networks of the kinds that people trained. ZOO maps each name to its builder."""

import collections

import cntk
import numpy
from cntk import layers, sequence
from cntk.layers import Convolution2D, Dense, Recurrence

ZOO = collections.OrderedDict()
IMAGE = (3, 9, 10)


def model(build):
    ZOO[build.__name__] = build
    return build


def plain(shape=7, name="features", **options):
    return cntk.input_variable(shape, name=name, **options)


def steps(shape=7, name="words", **options):
    return sequence.input_variable(shape, name=name, **options)


def unknown(*shape):
    return cntk.parameter(shape, cntk.he_normal())


def cudnn(cell, depth, both_ways):
    return cntk.optimized_rnnstack(steps(), unknown(-1, 7), 5, depth, both_ways, cell)


@model
def classifier():
    hidden = layers.Dropout(0.2)(Dense(9, cntk.sigmoid)(Dense(9, cntk.relu)(plain(IMAGE) * 0.5)))
    return cntk.softmax(Dense(4)(layers.LayerNormalization()(hidden)), name="chances")


@model
def residual():
    def unit(x, maps, size, stride):
        maps = Convolution2D(size, maps, pad=True, strides=stride, bias=False)(x)
        return layers.BatchNormalization(map_rank=1)(maps)

    first = layers.MaxPooling((3, 3), 2, pad=True)(cntk.relu(unit(plain(IMAGE), 6, 5, 1)))
    both = unit(cntk.relu(unit(first, 8, 3, 2)), 8, 3, 1) + unit(first, 8, 1, 2)
    return Dense(4)(layers.GlobalAveragePooling()(cntk.relu(both)))


@model
def even_kernels():
    x = plain(IMAGE)
    return cntk.combine([Convolution2D(n, 2, pad=True, strides=n - 1)(x) for n in (2, 4)])


@model
def autoencoder():
    code = Convolution2D(3, 5, cntk.tanh, pad=True, strides=2)(plain((2, 8, 8)))
    return layers.ConvolutionTranspose2D(3, 2, pad=True, strides=2, output_shape=(8, 8))(code)


@model
def unpooling():
    x = plain((2, 6, 8))
    return cntk.unpooling(
        layers.MaxPooling((2, 2), 2)(x) * 2, x, cntk.MAX_UNPOOLING, (2, 2), (2, 2)
    )


@model
def branches():
    x = plain((4, 7, 7))
    grouped = cntk.convolution(unknown(6, 2, 3, 3), x, auto_padding=[False, True, True], groups=2)
    joined = cntk.splice(grouped, cntk.local_response_normalization(x, 1, 2.0, 0.3, 0.6), axis=0)
    return cntk.softmax(
        cntk.pooling(joined, cntk.AVG_POOLING, (2, 2), (2, 2), ceil_out_dim=True), 0
    )


@model
def any_image_size():
    maps = Convolution2D(3, 4, pad=True, strides=2)(
        plain((3, cntk.FreeDimension, cntk.FreeDimension))
    )
    return layers.MaxPooling((2, 2), 2)(maps)


@model
def regions():
    maps = Convolution2D(3, 4, pad=True)(plain(IMAGE))
    boxes = cntk.tanh(plain((3, 4), "boxes")) * 2 + numpy.float32([2, 2, 7, 6])
    return cntk.roipooling(maps, boxes, cntk.MAX_POOLING, (2, 3), 1.0)


@model
def two_towers():
    query = layers.Embedding(6)(plain(30, "query", is_sparse=True))
    return cntk.cosine_distance(query, Dense(6, cntk.softplus)(plain(name="document")))


@model
def with_its_loss():
    scores, label = Dense(4, name="scores")(layers.BatchNormalization()(plain())), plain(4, "label")
    losses = (
        cntk.cross_entropy_with_softmax(scores, label),
        cntk.classification_error(scores, label),
    )
    return cntk.combine([scores, *losses])


@model
def tagger():
    words = layers.Embedding(6)(steps(30, is_sparse=True))
    both = [Recurrence(layers.LSTM(5), go_backwards=way)(words) for way in (False, True)]
    return Dense(3)(cntk.splice(*both))


@model
def sentiment():
    return Dense(2)(sequence.last(Recurrence(layers.GRU(5))(Recurrence(layers.LSTM(6))(steps()))))


@model
def unusual_cells():
    x = steps()
    cells = [layers.LSTM(3, cell_shape=6, use_peepholes=True), layers.RNNStep(4)]
    cells += [layers.LSTM(4, enable_self_stabilization=True), layers.GRU(3, activation=cntk.relu)]
    return cntk.splice(*[Recurrence(cell, initial_state=0.1)(x) for cell in cells])


@model
def attention():
    states = cntk.splice(sequence.past_value(steps(), 0.5, 2), axis=0)
    weights = sequence.softmax(Dense(1)(sequence.future_value(states)))
    return sequence.reduce_sum(weights * states) + sequence.reduce_max(states)


@model
def video():
    frames = Dense(6)(Convolution2D(3, 2, cntk.relu)(steps((2, 5, 5))))
    return layers.Fold(layers.LSTM(4), go_backwards=True)(layers.BatchNormalization()(frames))


@model
def translator():
    state = layers.Fold(layers.LSTM(5), return_full_state=True)(steps()).outputs
    answer = steps(4, "answer", sequence_axis=cntk.Axis("answer"))
    return Dense(4)(layers.RecurrenceFrom(layers.LSTM(5))(state[0], state[1], answer))


@model
def greedy_decoder():
    encode, cell, choose = layers.Fold(layers.GRU(5)), layers.GRU(5), Dense(4)

    @cntk.Function.with_signature(layers.Sequence[layers.Tensor[7]])
    def decode(words):
        def next_word(history):
            return cntk.hardmax(choose(layers.RecurrenceFrom(cell)(encode(words), history)))

        unfold = layers.UnfoldFrom(next_word, lambda word: word[..., 3], length_increase=2)
        return unfold(
            initial_state=cntk.constant(numpy.float32([1, 0, 0, 0])), dynamic_axes_like=words
        )

    return decode


@model
def doubles():
    with cntk.default_options(dtype=numpy.float64):
        return Dense(3)(Convolution2D(3, 2, cntk.elu)(plain(IMAGE, dtype=numpy.float64)))


@model
def halves():
    with cntk.default_options(dtype=numpy.float16):
        maps = Convolution2D(3, 4, cntk.relu)(cntk.cast(plain(IMAGE), numpy.float16))
        return cntk.cast(Dense(3)(maps), numpy.float32)


@model
def dilated():
    return Convolution2D(3, 4, pad=True, dilation=2)(plain(IMAGE))


@model
def cudnn_lstm():
    return Dense(3)(cudnn("lstm", 2, True))


@model
def cudnn_gru():
    return cudnn("gru", 2, False)


@model
def cudnn_plain():
    return cntk.combine([cudnn("rnnTanh", 1, True), cudnn("rnnReLU", 3, False)])
