"""Networks of dense layers."""

from itertools import pairwise
from typing import Any

import torch
from torch import nn, randint, randn
from torch.nn import functional

from .parts import classifier, regression, wired


def policy() -> Any:
    return regression([nn.Linear(4, 64), nn.ReLU(), nn.Linear(64, 2)], randn(64, 4))


def table() -> Any:
    parts = []
    for before, width in pairwise((54, 256, 128, 64)):
        parts += [nn.Linear(before, width), nn.BatchNorm1d(width), nn.ReLU()]
    return classifier(parts, 64, randn(256, 54))


def recommender() -> Any:
    users, films = nn.Embedding(6000, 32), nn.Embedding(4000, 32)
    joined = wired(lambda x: torch.cat([users(x[:, 0]), films(x[:, 1])], 1), users, films)
    parts = [joined, nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 1)]
    return regression(parts, randint(4000, (256, 2)))


def clicks() -> Any:
    wide, tables = ([nn.Embedding(1000, width) for _ in range(8)] for width in (10, 16))
    hidden = [nn.Linear(8 * 16, 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU()]
    deep = nn.Sequential(*hidden, nn.Linear(256, 10))

    def forward(x: Any) -> Any:
        ids = x.unbind(1)
        h = torch.cat([table(each) for table, each in zip(tables, ids, strict=True)], 1)
        return deep(h) + sum(table(each) for table, each in zip(wide, ids, strict=True))

    return regression([wired(forward, *wide, *tables, deep)], randint(1000, (512, 8)))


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
