"""Networks of dense layers."""

from itertools import pairwise
from typing import Any

from torch import nn, randn
from torch.nn import functional

from .parts import classifier, regression, wired


def policy() -> Any:
    return regression([nn.Linear(4, 64), nn.ReLU(), nn.Linear(64, 2)], randn(64, 4))


def table() -> Any:
    parts = []
    for before, width in pairwise((54, 256, 128, 64)):
        parts += [nn.Linear(before, width), nn.BatchNorm1d(width), nn.ReLU()]
    return classifier(parts, 64, randn(256, 54))


def autoencoder() -> Any:
    parts = []
    for before, width in pairwise((784, 128, 64, 32, 64, 128)):
        parts += [nn.Linear(before, width), nn.ReLU()]
    return regression([*parts, nn.Linear(128, 784), nn.Sigmoid()], randn(64, 784))


def dropout_mlp() -> Any:
    parts = []
    for width in (784, 1024, 1024):
        parts += [nn.Linear(width, 1024), nn.LeakyReLU(), nn.Dropout(0.5)]
    return classifier(parts, 1024, randn(64, 784))


def _attending() -> Any:
    query, key, value = (nn.Linear(128, 128) for _ in range(3))
    mix = nn.Sequential(nn.Linear(128, 512), nn.ReLU(), nn.Linear(512, 128))

    def forward(x: Any) -> Any:
        weights = (query(x) @ key(x).mT * 0.09).softmax(-1)
        h = functional.layer_norm(x + weights @ value(x), x.shape[1:])
        return functional.layer_norm(h + mix(h), x.shape[1:])

    return wired(forward, query, key, value, mix)


def attention() -> Any:
    return classifier([_attending(), _attending()], 64 * 128, randn(16, 64, 128))
