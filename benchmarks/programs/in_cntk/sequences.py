"""Recurrent networks."""

from typing import Any

import cntk
from cntk import layers

from .parts import classifier, labelling, regression


def _embedded(words: int, width: int) -> Any:
    x = cntk.sequence.input_variable(words, is_sparse=True, name="words")
    return layers.Embedding(width)(x)


def short_series() -> Any:
    last = layers.Fold(layers.LSTM(14))(cntk.sequence.input_variable(1))
    return regression(layers.Dense(1)(last), 140, 14)


def long_series() -> Any:
    last = layers.Fold(layers.LSTM(32))(cntk.sequence.input_variable(4))
    return regression(layers.Dense(1)(last), 32, 200)


def sentiment() -> Any:
    return classifier(layers.Fold(layers.GRU(128))(_embedded(5000, 100)), 32, 80)


def tagger() -> Any:
    return labelling(layers.Recurrence(layers.LSTM(300))(_embedded(943, 150)), 129, 16, 12)


def characters() -> Any:
    h = _embedded(65, 64)
    for _ in range(2):
        h = layers.Recurrence(layers.LSTM(256))(h)
    return labelling(h, 65, 1, 100)


def language() -> Any:
    return labelling(layers.Recurrence(layers.LSTM(300))(_embedded(10000, 150)), 10000, 16, 30)


def speech() -> Any:
    h = cntk.sequence.input_variable(40)
    for _ in range(2):
        h = cntk.splice(*[layers.Recurrence(layers.LSTM(192), way)(h) for way in (False, True)])
    return labelling(h, 132, 8, 100)
