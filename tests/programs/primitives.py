"""A zoo whose networks use the primitives, and the forms of them, that zoo.py does not."""

import collections

import cntk
import numpy
from cntk import layers, sequence

ZOO = collections.OrderedDict()


def group(build):
    ZOO[build.__name__] = lambda: cntk.combine(list(build()))
    return build


def new(*shape):
    return cntk.input_variable(shape)


def learned(*shape):
    return cntk.parameter(shape, cntk.normal(1))


@group
def one_operand(dtype=numpy.float32):
    x = cntk.input_variable((2, 3), dtype)
    names = "abs asinh atan ceil cos cosh elu exp floor hardmax log log_softmax negate ones_like "
    names += "relu round selu sigmoid sin sinh softplus softsign sqrt square stop_gradient "
    names += "straight_through_impl element_not flatten leaky_relu mean_variance_normalization"
    for name in names.split():
        yield getattr(cntk, name)(x)
    for name in ("acos", "asin", "atanh", "tan"):
        yield getattr(cntk, name)(cntk.tanh(x) * 0.9)
    yield cntk.reciprocal(cntk.round(x))
    yield cntk.reduce_prod(x, 1)
    yield cntk.pooling(x, cntk.AVG_POOLING, (2,))
    yield cntk.top_k(x, 2).outputs[1]


@group
def in_float64():
    return one_operand(numpy.float64)


@group
def several_operands():
    a, b, c = sequence.input_variable((2, 1, 3)), new(4, 1), learned(3)
    b = sequence.broadcast_as(b, a)
    names = "equal not_equal less less_equal greater greater_equal pow minus element_divide "
    for name in (names + "element_and element_or element_xor element_max log_add_exp").split():
        yield getattr(cntk, name)(cntk.round(a), cntk.round(b))
    yield cntk.clip(a, b, c)
    yield cntk.element_select(cntk.greater(b, 0), c, a)
    yield cntk.param_relu(c, a)
    yield cntk.splice(a, c, axis=0)
    yield cntk.splice(b, b * 2, axis=cntk.Axis.new_leading_axis())
    yield cntk.splice(b, learned(1, 2), 1.5)
    yield cntk.cast(cntk.cast(b, numpy.float64) * 3, numpy.float32)


@group
def shapes():
    x = new(4, 6, 8)
    for each in (
        x[1:, -2, :5],
        cntk.slice(x, [0, 2], [1, -5], [0, -1], [2, 3]),
        cntk.slice(x, 1, 1, 6, -2),
    ):
        yield each
    yield cntk.transpose(x, (2, 0, 1))
    yield cntk.swapaxes(x, 0, -1)
    yield cntk.reshape(x, (-1, 3), 1, 3)
    yield cntk.squeeze(x[:1, :, 2], 0)
    yield cntk.squeeze(cntk.expand_dims(x[0], 2))
    yield cntk.depth_to_space(x, 2)
    yield cntk.space_to_depth(x, 2)
    for mode in (cntk.CONSTANT_PAD, cntk.REFLECT_PAD, cntk.SYMMETRIC_PAD):
        yield cntk.pad(x, [(0, 3), (2, 0), (1, 4)], mode, 0.7)
    for each in cntk.top_k(x, 3, 1).outputs:
        yield each
    yield cntk.eye_like(new(4), sparse_output=False)
    yield cntk.to_batch(cntk.unpack_batch(x) * 2)
    yield cntk.crop_manual(x, x[:, :3, :4], 3, 1)
    yield cntk.image_scaler(x, 0.5, [1, 2, 3, 4])


@group
def indices():
    ids = sequence.input_variable(2)
    yield cntk.one_hot(ids, 5, axis=0)
    yield layers.Embedding(3)(cntk.one_hot(sequence.input_variable(()), 9, sparse_output=True))
    yield cntk.gather(learned(6, 2, 3), new(4))
    yield cntk.gather(learned(3, 7), cntk.constant(numpy.float32([6, 0, 2])), axis=1) + new(3)


@group
def products():
    x, other = sequence.input_variable((2, 3, 4)), new(4, 5)
    yield cntk.times(x, learned(3, 4, 5, 2), output_rank=2)
    yield cntk.times(x, learned(4))
    yield cntk.times(x, other)
    yield cntk.times(learned(3, 4), other)
    yield cntk.times_transpose(x, learned(6, 4))
    yield cntk.times_transpose(new(5), new(5))
    yield layers.Dense((2, 3), map_rank=1)(x)
    summed = cntk.TIMES_REDUCE_SEQUENCE_AXIS_WITHOUT_INFERRED_INPUT_RANK
    yield cntk.times(sequence.input_variable((1, 3)), sequence.input_variable((3, 2)), 1, summed)
    yield layers.BatchNormalization(map_rank=1, epsilon=1e-7, use_cntk_engine=False)(x)
    yield layers.BatchNormalization(epsilon=0.1)(other)
    yield cntk.cosine_distance(x, x * x)


@group
def sequences():
    x, start = sequence.input_variable(3), new(3)
    flags = cntk.element_or(sequence.is_last(x), cntk.greater(x[0], 0))
    some = sequence.gather(x, flags)
    yield sequence.scatter(some * 2, flags)
    yield sequence.where(flags * 2.5)
    yield sequence.broadcast_as(start, some)
    yield sequence.past_value(some, start, 2)
    yield sequence.future_value(some, start, 2)
    yield sequence.past_value(x, some)
    yield cntk.reduce_mean(some, cntk.Axis.all_axes())
    values, mask = sequence.unpack(some, -1).outputs
    for each in (values, mask, cntk.to_sequence(values * 2), cntk.to_sequence_like(values, some)):
        yield each
    yield cntk.to_sequence(new(6, 2), new(), "cut")
    yield layers.PastValueWindow(3, -2)(x).outputs[0]
    yield layers.Recurrence(cntk.element_max, initial_state=-1)(some)
    yield layers.Recurrence(layers.LSTM(2), return_full_state=True)(x).outputs[1]


@group
def longer_sequences():
    x = sequence.input_variable((2, 5))
    yield sequence.slice(x, 1, -1)
    yield layers.SequentialConvolution((3, 2), 4, strides=(2, 1), pad=True)(x)
    yield layers.SequentialConvolution((2, 2), 4, strides=(5, 1), pad=True)(x)
    yield layers.Convolution((2, 2), 3, sequential=True)(x)


@group
def attention_over_a_sentence():
    words, answer = (sequence.input_variable(4, sequence_axis=cntk.Axis(name)) for name in "ab")
    attend, cell = layers.AttentionModel(3), layers.LSTM(4)

    @cntk.Function
    def decode(words, answer):
        @cntk.Function
        def step(state, memory, x):
            return cell(state, memory, cntk.splice(x, attend(words, state)))

        return layers.Recurrence(step)(answer)

    yield decode(words, answer)


@group
def segmentation():
    image = new(2, cntk.FreeDimension, cntk.FreeDimension)
    small = layers.Convolution2D(3, 3, strides=2, pad=True)(image)
    yield cntk.reduce_max(small, [1, 2])
    yield cntk.reshape(small, (3, 1), 0, 1)
    yield layers.ConvolutionTranspose2D(3, 2, strides=2)(small)
    fixed = new(2, 12, 12)
    pooled = layers.MaxPooling((2, 2), 2)(layers.Convolution2D(3, 3, pad=True)(fixed))
    yield cntk.crop_automatic(layers.ConvolutionTranspose2D(6, 2, strides=2)(pooled), fixed)
    yield layers.Convolution2D(3, 2, reduction_rank=0, pad=True)(new(5, 6))
    yield layers.ConvolutionTranspose2D(3, 2, reduction_rank=0, strides=2)(new(5, 6))
    yield layers.Convolution2D(3, 2, pad=True, dilation=4)(new(2, 6, 6))


@group
def losses():
    scores, labels = new(5), cntk.hardmax(new(5))
    yield cntk.classification_error(scores, labels, topN=2)
    yield cntk.weighted_binary_cross_entropy(
        cntk.sigmoid(scores[0]), labels[0], cntk.abs(scores[1])
    )
    yield cntk.squared_error(scores, labels)


@group
def negative_samples():
    scores = new(5)
    yield cntk.cosine_distance_with_negative_samples(scores, new(5), 2, 3)


@group
def chance():
    x = new(3)
    yield x + cntk.random.normal_like(x, 2, 0.5) + cntk.random.uniform(3, low=1, high=2)
    yield cntk.random.bernoulli_like(x, 0.25) * cntk.random.gumbel_like(x)
