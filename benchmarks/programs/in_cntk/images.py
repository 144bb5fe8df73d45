"""Networks of convolutions."""

from typing import Any

import cntk
from cntk import layers, relu

from .parts import classifier, convolved, normalised, regression


def lenet() -> Any:
    h = cntk.input_variable((1, 28, 28))
    for maps in (8, 16):
        h = layers.MaxPooling((2, 2), 2)(convolved(h, (5, 5), maps))
    return classifier(h, 64)


def resnet20() -> Any:
    h = relu(normalised(cntk.input_variable((3, 32, 32)), 16))
    for maps in [16] * 3 + [32] * 3 + [64] * 3:
        stride = maps // h.shape[0]
        shortcut = normalised(h, maps, 1, 2) if stride == 2 else h
        h = relu(shortcut + normalised(relu(normalised(h, maps, 3, stride)), maps))
    return classifier(layers.AveragePooling((8, 8))(h), 32)


def bottleneck() -> Any:
    h = relu(normalised(cntk.input_variable((3, 112, 112)), 64, 7, 2))
    h = layers.MaxPooling((2, 2), 2)(h)
    for maps, stride in ((64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1)):
        shortcut = h if h.shape[0] == 4 * maps else normalised(h, 4 * maps, 1, stride)
        narrow = relu(normalised(relu(normalised(h, maps, 1)), maps, 3, stride))
        h = relu(shortcut + normalised(narrow, 4 * maps, 1))
    return classifier(layers.GlobalAveragePooling()(h), 8)


def inception() -> Any:
    h = convolved(cntk.input_variable((3, 32, 32)), (3, 3), 64)
    for _ in range(3):
        branches = [convolved(h, (1, 1), 32)]
        branches += [convolved(convolved(h, (1, 1), 32), (side, side), 32) for side in (3, 5)]
        branches += [convolved(layers.MaxPooling((3, 3), pad=True)(h), (1, 1), 32)]
        h = layers.MaxPooling((2, 2), 2)(cntk.splice(*branches, axis=0))
    return classifier(h, 16)


def densenet() -> Any:
    h = convolved(cntk.input_variable((3, 32, 32)), (3, 3), 24)
    for _ in range(2):
        for _ in range(4):
            ready = relu(layers.BatchNormalization(map_rank=1)(h))
            h = cntk.splice(h, layers.Convolution((3, 3), 12, pad=True, bias=False)(ready), axis=0)
        h = layers.AveragePooling((2, 2), 2)(h)
    return classifier(h, 16)


def mobile() -> Any:
    h = relu(normalised(cntk.input_variable((3, 32, 32)), 32))
    for maps in (32, 64, 64):
        h = relu(normalised(relu(normalised(h, h.shape[0], groups=h.shape[0])), maps, 1))
    return classifier(layers.GlobalAveragePooling()(h), 16)


def unet() -> Any:
    fine = convolved(cntk.input_variable((3, 64, 64)), (3, 3), 32)
    coarse = convolved(layers.MaxPooling((2, 2), 2)(fine), (3, 3), 64)
    widened = layers.ConvolutionTranspose((2, 2), 32, strides=2, activation=relu)(coarse)
    joined = convolved(cntk.splice(fine, widened, axis=0), (3, 3), 32)
    return regression(layers.Convolution((1, 1), 1)(joined), 4)


def gan() -> Any:
    """The generator's step, which goes through the discriminator."""
    h = relu(layers.BatchNormalization()(layers.Dense(128 * 7 * 7)(cntk.input_variable(100))))
    h = layers.ConvolutionTranspose((4, 4), 64, strides=2)(cntk.reshape(h, (128, 7, 7)))
    h = relu(layers.BatchNormalization(map_rank=1)(h))
    h = layers.ConvolutionTranspose((4, 4), 1, strides=2, activation=cntk.sigmoid)(h)
    for maps in (32, 64):
        h = cntk.leaky_relu(layers.Convolution((4, 4), maps, strides=2)(h))
    return classifier(h, 32)


def atari() -> Any:
    h = cntk.input_variable((4, 84, 84))
    for side, maps, stride in ((8, 32, 4), (4, 64, 2), (3, 64, 1)):
        h = layers.Convolution((side, side), maps, strides=stride, activation=relu)(h)
    return regression(layers.Dense(6)(layers.Dense(512, relu)(h)), 32)


def conv1d() -> Any:
    h = layers.MaxPooling((2,), 2)(convolved(cntk.input_variable((16, 512)), (5,), 64))
    return classifier(layers.MaxPooling((256,))(convolved(h, (5,), 128)), 32)


def conv3d() -> Any:
    h = convolved(cntk.input_variable((3, 8, 24, 24)), (3, 3, 3), 16)
    return classifier(convolved(layers.MaxPooling((2, 2, 2), 2)(h), (3, 3, 3), 32), 4)
