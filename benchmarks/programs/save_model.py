"""save_model.py resnet|lstm TIMES FILE: saves a ResNet-50 or a two-layer LSTM.

TIMES multiplies its depth. With TIMES 1, CNTK's own export of it is FILE.own.onnx.
"""

import sys

import cntk
import numpy
from cntk import layers

MYPY = False
if MYPY:
    from typing import Any


def _unit(x, size, maps, stride=1):
    # type: (Any, int, int, int) -> Any
    convolution = layers.Convolution2D(size, maps, pad=True, strides=stride, bias=False)
    normalised = layers.BatchNormalization(map_rank=1, init_scale=0.5)(convolution(x))
    for each in normalised.root_function.inputs:
        if each.name == "aggregate_variance":  # as if it had been trained
            each.as_constant().value = numpy.ones(maps, "float32")
    return normalised


def resnet(times):
    # type: (int) -> Any
    x = cntk.relu(_unit(cntk.input_variable((3, 224, 224)), 7, 64, 2))
    x = layers.MaxPooling((3, 3), 2, pad=True)(x)
    for maps, count in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for number in range(count * times):
            stride = 2 if number == 0 and maps > 64 else 1
            inner = cntk.relu(_unit(cntk.relu(_unit(x, 1, maps, stride)), 3, maps))
            x = cntk.relu(
                _unit(inner, 1, 4 * maps) + (x if number else _unit(x, 1, 4 * maps, stride))
            )
    return layers.Dense(1000)(layers.GlobalAveragePooling()(x))


def lstm(times):
    # type: (int) -> Any
    x = cntk.sequence.input_variable(256)
    for _ in range(2 * times):
        x = layers.Recurrence(layers.LSTM(512))(x)
    return layers.Dense(10)(x)


def main(name, times, path):
    # type: (str, str, str) -> None
    model = {"resnet": resnet, "lstm": lstm}[name](int(times))
    model.save(path)
    if times == "1":
        model.save(path + ".own.onnx", format=cntk.ModelFormat.ONNX)


if __name__ == "__main__":
    main(*sys.argv[1:])
