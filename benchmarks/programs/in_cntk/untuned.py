"""Networks that were written after the tuning. They show what a network of your own can expect.

Tuning for one of these takes it out of this file.
"""

from typing import Any

import cntk
from cntk import layers, relu

from .parts import classifier, convolved, labelling, regression


def vgg() -> Any:
    h = cntk.input_variable((3, 32, 32))
    for maps in (64, 96, 128):
        h = layers.MaxPooling((2, 2), 2)(convolved(convolved(h, (3, 3), maps), (3, 3), maps))
    return classifier(cntk.dropout(layers.Dense(512, relu)(h), 0.5), 16)


def audio() -> Any:
    """Gated convolutions as in WaveNet. Microsoft's wheel could not run them with dilation."""
    h = layers.Convolution((1,), 32)(cntk.input_variable((1, 1024)))
    for _ in range(5):
        signal, gate = (layers.Convolution((3,), 32, pad=True)(h) for _ in "ab")
        h = h + layers.Convolution((1,), 32)(cntk.tanh(signal) * cntk.sigmoid(gate))
    return regression(layers.Convolution((1,), 1)(h), 8)


def sentences() -> Any:
    """Convolutions over the vectors of 60 words."""
    x = cntk.input_variable((100, 60))
    widths = [layers.Convolution((side,), 100, activation=relu)(x) for side in (3, 4, 5)]
    h = cntk.splice(*[cntk.reduce_max(each, axis=1) for each in widths], axis=0)
    return classifier(cntk.dropout(h, 0.5), 50)


def translator() -> Any:
    words = layers.Embedding(128)(cntk.sequence.input_variable(2000, is_sparse=True))
    thought = layers.Fold(layers.GRU(256), go_backwards=True)(words)
    return labelling(layers.RecurrenceFrom(layers.GRU(256))(thought, words), 2000, 16, 25)


def pixels() -> Any:
    last = layers.Fold(layers.RNNStep(100, activation=cntk.tanh))(cntk.sequence.input_variable(1))
    return classifier(last, 16, 784)
