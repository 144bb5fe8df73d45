"""Recurrent networks."""

from typing import Any

from torch import nn, randint, randn

from .parts import classifier, every_step, labelling, last_step, regression


def short_series() -> Any:
    parts = [last_step(nn.LSTM(1, 14, batch_first=True)), nn.Linear(14, 1)]
    return regression(parts, randn(140, 14, 1))


def long_series() -> Any:
    parts = [last_step(nn.LSTM(4, 32, batch_first=True)), nn.Linear(32, 1)]
    return regression(parts, randn(32, 200, 4))


def sentiment() -> Any:
    parts = [nn.Embedding(5000, 100), last_step(nn.GRU(100, 128, batch_first=True))]
    return classifier(parts, 128, randint(5000, (32, 80)))


def tagger() -> Any:
    parts = [nn.Embedding(943, 150), every_step(nn.LSTM(150, 300, batch_first=True))]
    return labelling(parts, 300, 129, randint(943, (16, 12)))


def characters() -> Any:
    parts = [nn.Embedding(65, 64), every_step(nn.LSTM(64, 256, 2, batch_first=True))]
    return labelling(parts, 256, 65, randint(65, (1, 100)))


def language() -> Any:
    parts = [nn.Embedding(10000, 150), every_step(nn.LSTM(150, 300, batch_first=True))]
    return labelling(parts, 300, 10000, randint(10000, (16, 30)))


def speech() -> Any:
    layers = nn.LSTM(40, 192, 2, batch_first=True, bidirectional=True)
    return labelling([every_step(layers)], 384, 132, randn(8, 100, 40))
