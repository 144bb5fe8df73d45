"""Recurrent layers: outputs and states, with masks, backwards, unrolled and across batches."""

import keras
from keras import backend as K
from keras import layers
from keras_rows import add_layer
from keras_rows import add_usual_layer as usual

STEPS = (4, 3)

for name in ("SimpleRNN", "GRU", "LSTM"):
    for unroll in (False, True):
        usual(name, STEPS)(2, unroll=unroll)
        for go_backwards in (False, True):
            options = {"return_sequences": True, "go_backwards": go_backwards, "unroll": unroll}
            usual(name, STEPS)(2, return_state=True, **options)
            usual(name, STEPS, masked=True)(2, return_state=True, **options)
        usual(name, STEPS, masked=True)(2, unroll=unroll)
        usual(name, STEPS, batch=3)(2, stateful=True, unroll=unroll)
    usual(name, (None, 3))(2, return_sequences=True)
    usual(name, (None, 3), masked=True)(2, go_backwards=True)
    usual(name, STEPS, *[(2,)] * (2 if name == "LSTM" else 1))(2, return_sequences=True)
    usual(name, STEPS, *[(2,)] * (2 if name == "LSTM" else 1), masked=True)(
        2, return_sequences=True
    )
usual("LSTM", STEPS)(2, implementation=2, use_bias=False)
usual("GRU", STEPS)(2, reset_after=True, implementation=2)
usual("GRU", STEPS)(2, reset_after=True)

for mode in ("concat", "sum", "mul", "ave", None):
    add_layer(
        "Bidirectional %s" % mode,
        lambda mode=mode: layers.Bidirectional(layers.LSTM(2, return_sequences=True), mode),
        STEPS,
        masked=True,
    )
add_layer(
    "Bidirectional with states",
    lambda: layers.Bidirectional(layers.LSTM(2, return_state=True)),
    STEPS,
)


def stacked(**options):
    return layers.RNN([layers.SimpleRNNCell(4), layers.GRUCell(3), layers.LSTMCell(2)], **options)


CELLS = ["StackedRNNCells", "SimpleRNNCell", "GRUCell", "LSTMCell"]
add_layer(
    "RNN stacked", lambda: stacked(return_sequences=True, return_state=True), STEPS, names=CELLS
)
add_layer(
    "RNN stacked and masked",
    lambda: layers.RNN([layers.GRUCell(2), layers.GRUCell(2)]),
    STEPS,
    masked=True,
)


class Projected(layers.Layer):
    """Its output is not its state, and it has a constant."""

    state_size, output_size = 2, 2

    def build(self, input_shape):
        self.kernel = self.add_weight("kernel", (5, 2), initializer="zeros")
        self.built = True

    def call(self, inputs, states, constants):
        state = K.tanh(K.dot(K.concatenate([inputs, states[0]]), self.kernel))
        return 2 * state + constants[0], [state]


def with_a_constant():
    return lambda given: layers.RNN(Projected(), return_sequences=True)(
        given[0], constants=given[1]
    )


add_layer("RNN of a cell whose output is no state", with_a_constant, STEPS, (2,))
add_layer(
    "RNN of a cell whose output is no state, masked", with_a_constant, STEPS, (2,), masked=True
)

IN_IMAGES = {"names": ["ConvLSTM2DCell", "ConvRNN2D"]}
for form in ("channels_last", "channels_first"):
    usual("ConvLSTM2D", (3, 4, 5, 4), **IN_IMAGES)(2, 3, padding="same", data_format=form)
    usual("ConvLSTM2D", (3, 4, 5, 4))(
        2, 2, return_sequences=True, return_state=True, go_backwards=True, data_format=form
    )
usual("ConvLSTM2D", (3, 4, 6, 2))(2, 3, padding="same", strides=2)
usual("ConvLSTM2D", (3, 4, 5, 2), batch=3)(2, 2, stateful=True)


def of_two_lstms():
    def apply(x):
        states = layers.LSTM(2, return_state=True)(x)[1:]
        return keras.Sequential([layers.LSTM(2, return_sequences=True), layers.Dense(2)])(
            layers.LSTM(2, return_sequences=True)(x, initial_state=states)
        )

    return apply


add_layer("LSTM that encodes for another", of_two_lstms, STEPS)
