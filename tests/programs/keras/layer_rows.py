"""The layers that have neither windows nor loops."""

import keras
import numpy
from keras import layers
from keras_rows import add_layer, numbers, predict_and_train, row
from keras_rows import add_usual_layer as usual

for shape in ((4,), (3, 4), (2, 3, 4), (None, 4)):
    usual("Dense", shape)(5)
    usual("BatchNormalization", shape)(momentum=0.5, epsilon=0.25)
    usual("Softmax", shape)()
usual("Dense", (4,))(2, use_bias=False, activity_regularizer="l2", kernel_regularizer="l1")
usual("BatchNormalization", (2, 3, 4))(axis=1, momentum=0.5, epsilon=0.25)
usual("BatchNormalization", (2, 3, 4))(axis=2, center=False, scale=False)
usual("BatchNormalization", (3, 4))(axis=1, scale=False)
usual("Softmax", (2, 3, 4))(1)
usual("Softmax", (2, 3, 4))(2)
usual("ActivityRegularization", (3, 4))(0.5, 0.25)
usual("ELU", (3, 4))(0.5)
usual("LeakyReLU", (3, 4))(0.25)
usual("PReLU", (3, 4))()
usual("PReLU", (2, 3, 4))(shared_axes=[1, 2])
usual("ReLU", (3, 4))()
usual("ReLU", (3, 4))(0.5, 0.25, 0.125)
usual("ThresholdedReLU", (3, 4))(0.25)
usual("Flatten", (2, 3, 4))()
usual("Flatten", (2, 3, 4))("channels_first")
usual("Permute", (2, 3, 4))((3, 1, 2))
usual("RepeatVector", (4,))(3)
usual("Reshape", (2, 3, 4))((4, -1))
usual("Masking", (4, 3), masked=True)()
usual("Highway", (4,))()
usual("MaxoutDense", (4,))(3)
usual("Dot", (4,), (4,))(1, normalize=True)
usual("Dot", (3, 4), (4, 5))((2, 1))
usual("Dot", (3, 4), (3, 5))(1, normalize=True)
usual("Dot", (4,), (3, 4))((1, 2))
usual("Dot", (3, 4), (4,))(-1)
for axis in (-1, 1, 2):
    usual("Concatenate", (2, 3, 4), (2, 3, 4))(axis)
for name in ("Add", "Average", "Maximum", "Minimum", "Multiply", "Subtract"):
    usual(name, (3, 4), (3, 4))()
    usual(name, (3, 4), (4,))()
    usual(name, (4, 3), (4, 3), masked=True)()
usual("Concatenate", (4, 3), (4, 2), masked=True)()

ACTIVATIONS = "elu exponential hard_sigmoid linear relu selu sigmoid softmax softplus softsign tanh"
for name in ACTIVATIONS.split():
    usual("Activation", (3, 4))(name)
    row("activations." + name)(
        lambda random, name=name: [
            keras.backend.eval(
                keras.activations.get(name)(keras.backend.variable(40 * numbers(random, 2, 9)) + 0)
            )
        ]
    )

add_layer("Lambda", lambda: layers.Lambda(lambda x: x[:, 1:, ::2] ** 2 - x[:, :1, -2:]), (3, 4))
add_layer(
    "TimeDistributed Dense", lambda: layers.TimeDistributed(layers.Dense(2)), (4, 3), masked=True
)
add_layer("TimeDistributed Conv1D", lambda: layers.TimeDistributed(layers.Conv1D(2, 2)), (4, 5, 3))
add_layer(
    "TimeDistributed of any length", lambda: layers.TimeDistributed(layers.Dense(2)), (None, 3)
)
add_layer(
    "TimeDistributed in a fixed batch",
    lambda: layers.TimeDistributed(layers.Dense(2)),
    (4, 3),
    batch=3,
)
add_layer("TimeDistributed LSTM", lambda: layers.TimeDistributed(layers.LSTM(2)), (2, 4, 3))


def add_embedding(title, length, *more, **options):
    @row("layers.Embedding " + title, "layers.InputLayer")
    def check(random):
        start = [layers.InputLayer((length,), dtype="int32"), layers.Embedding(7, 3, **options)]
        model = keras.Sequential(start + [make() for make in more])
        return predict_and_train(random, model, random.randint(7, size=(3, 5)) * [0, 1, 1, 1, 0])


add_embedding("plain", 5)
add_embedding("of any length", None)
add_embedding("masked", 5, lambda: layers.Dense(2), mask_zero=True)
add_embedding("before an LSTM", None, lambda: layers.LSTM(2), mask_zero=True)
add_embedding("averaged", 5, layers.GlobalAveragePooling1D, mask_zero=True)


def add_noise(name, shape, *arguments, **options):
    """Its numbers are random, so the row gives their moments, and how they go together."""

    @row("layers.%s %r %r" % (name, arguments, sorted(options.items())), closeness=0.06)
    def check(random):
        x, layer = keras.Input(shape), getattr(layers, name)(*arguments, **options)
        ones = numpy.ones((600,) + shape, "float32")
        drawn = keras.Model(x, layer(x, training=True)).predict_on_batch(ones)
        results = [drawn.mean(), drawn.std(), keras.Model(x, layer(x)).predict_on_batch(ones).std()]
        for axis in range(drawn.ndim):
            first, second = drawn.take([0, 2], axis), drawn.take([1, 3], axis)
            results.append(abs(first - second).max() == 0)
        model = keras.Sequential(
            [layers.Dense(shape[-1], kernel_initializer="identity", input_shape=shape), layer]
        )
        model.compile(keras.optimizers.SGD(0), "mse")
        return results + [model.train_on_batch(ones, ones)]


@row("layers.SimpleRNN drops the same at each step", closeness=0.06)
def recurrent_dropout(random):
    x, start = keras.Input((3, 20)), keras.Input((20,))
    options = {"kernel_initializer": "identity", "recurrent_initializer": "identity"}
    layer = layers.SimpleRNN(
        20, activation=None, dropout=0.5, recurrent_dropout=0.5, return_sequences=True, **options
    )
    model = keras.Model([x, start], layer(x, initial_state=start, training=True))
    drawn = model.predict_on_batch([numpy.ones((400, 3, 20)), numpy.ones((400, 20))])
    return [drawn.mean((0, 2)), (drawn == 0).mean((0, 2))]


add_noise("Dropout", (4, 5), 0.5)
add_noise("Dropout", (4, 5), 0.5, noise_shape=(None, 1, 5), seed=3)
add_noise("Dropout", (40, 50), 0.5, noise_shape=(1, 40, 50))
add_noise("AlphaDropout", (4, 5), 0.25)
add_noise("GaussianDropout", (4, 5), 0.25)
add_noise("GaussianNoise", (4, 5), 0.5)
add_noise("SpatialDropout1D", (4, 20), 0.5)
for form in ("channels_last", "channels_first"):
    add_noise("SpatialDropout2D", (9, 4, 9), 0.5, data_format=form)
    add_noise("SpatialDropout3D", (9, 4, 4, 9), 0.5, data_format=form)
