"""Networks of dense layers."""

from typing import Any

import cntk
from cntk import layers, relu

from .parts import classifier, regression


def policy() -> Any:
    return regression(layers.Dense(2)(layers.Dense(64, relu)(cntk.input_variable(4))), 64)


def table() -> Any:
    h = cntk.input_variable(54)
    for width in (256, 128, 64):
        h = relu(layers.BatchNormalization()(layers.Dense(width)(h)))
    return classifier(h, 256)


def recommender() -> Any:
    ids = [cntk.input_variable(count, is_sparse=True) for count in (6000, 4000)]
    h = cntk.splice(*[layers.Embedding(32)(each) for each in ids])
    for width in (128, 64):
        h = layers.Dense(width, relu)(h)
    return regression(layers.Dense(1)(h), 256)


def clicks() -> Any:
    """A linear model and a deep one, over the same categories."""
    ids = [cntk.input_variable(1000, is_sparse=True) for _ in range(8)]
    wide = cntk.plus(*[layers.Embedding(10)(each) for each in ids])
    h = cntk.splice(*[layers.Embedding(16)(each) for each in ids])
    for _ in range(2):
        h = layers.Dense(256, relu)(h)
    return regression(layers.Dense(10)(h) + wide, 512)


def autoencoder() -> Any:
    h = cntk.input_variable(784)
    for width in (128, 64, 32, 64, 128):
        h = layers.Dense(width, relu)(h)
    return regression(layers.Dense(784, cntk.sigmoid)(h), 64)


def dropout_mlp() -> Any:
    h = cntk.input_variable(784)
    for _ in range(3):
        h = cntk.dropout(layers.Dense(1024, cntk.leaky_relu)(h), 0.5)
    return classifier(h, 64)


def attention() -> Any:
    h = cntk.input_variable((64, 128))
    for _ in range(2):
        queries, keys, values = (layers.Dense(128, map_rank=1)(h) for _ in range(3))
        weights = cntk.softmax(cntk.times_transpose(queries, keys) * 0.09, axis=-1)
        h = layers.LayerNormalization()(h + cntk.times(weights, values))
        wide = layers.Dense(512, relu, map_rank=1)(h)
        h = layers.LayerNormalization()(h + layers.Dense(128, map_rank=1)(wide))
    return classifier(h, 16)
