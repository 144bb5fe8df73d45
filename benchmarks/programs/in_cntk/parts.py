"""What the networks share: their data, their losses and some layers."""

from typing import Any, Tuple

import cntk
import numpy
from cntk import layers, relu

RANDOM = numpy.random.RandomState(0)


def drawn(variable: Any, *counts: int) -> Any:
    """The counts are the batch's size, and a sequence's length."""
    if variable.is_sparse:
        return RANDOM.randint(variable.shape[0], size=counts)
    return RANDOM.standard_normal(counts + variable.shape).astype("float32")


def inputs_of(model: Any, *counts: int) -> Any:
    return {each: drawn(each, *counts) for each in model.arguments}


def classifier(features: Any, batch: int, *length: int) -> Any:
    label, scores = cntk.input_variable(10), layers.Dense(10)(features)
    data = inputs_of(scores, batch, *length)
    data[label] = numpy.eye(10, dtype="float32")[RANDOM.randint(10, size=batch)]
    return scores, cntk.cross_entropy_with_softmax(scores, label), data


def regression(model: Any, batch: int, *length: int) -> Any:
    target = cntk.input_variable(model.shape)
    data = inputs_of(model, batch, *length)
    data[target] = drawn(target, batch)
    return model, cntk.reduce_mean(cntk.square(model - target)), data


def labelling(features: Any, tags: int, batch: int, length: int) -> Any:
    """Each step of a sequence has a class."""
    label, scores = cntk.sequence.input_variable(tags, is_sparse=True), layers.Dense(tags)(features)
    loss = cntk.cross_entropy_with_softmax(scores, label)
    return scores, loss, inputs_of(loss, batch, length)


def convolved(x: Any, kernel: Tuple[int, ...], maps: int) -> Any:
    return layers.Convolution(kernel, maps, pad=True, activation=relu)(x)


def normalised(x: Any, maps: int, side: int = 3, stride: int = 1, groups: int = 1) -> Any:
    kernels = cntk.parameter((maps, x.shape[0] // groups, side, side), cntk.he_normal())
    strides, padded = (x.shape[0], stride, stride), [False, True, True]
    y = cntk.convolution(kernels, x, strides, auto_padding=padded, groups=groups)
    return layers.BatchNormalization(map_rank=1)(y)
