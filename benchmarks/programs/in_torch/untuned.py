"""Networks that were written after the tuning."""

from typing import Any

import torch
from torch import nn, randint, randn

from .parts import classifier, convolved, labelling, last_step, regression, wired


def vgg() -> Any:
    parts = []
    for channels, maps in ((3, 64), (64, 96), (96, 128)):
        parts += [convolved(channels, maps, 3), convolved(maps, maps, 3), nn.MaxPool2d(2)]
    parts += [nn.Flatten(), nn.Linear(128 * 4 * 4, 512), nn.ReLU(), nn.Dropout(0.5)]
    return classifier(parts, 512, randn(16, 3, 32, 32))


def _gated() -> Any:
    signal, gate = (nn.Conv1d(32, 32, 3, padding=1) for _ in "ab")
    mix = nn.Conv1d(32, 32, 1)
    return wired(lambda x: x + mix(signal(x).tanh() * gate(x).sigmoid()), signal, gate, mix)


def audio() -> Any:
    parts = [nn.Conv1d(1, 32, 1), *(_gated() for _ in range(5)), nn.Conv1d(32, 1, 1)]
    return regression(parts, randn(8, 1, 1024))


def sentences() -> Any:
    widths = [nn.Conv1d(100, 100, side) for side in (3, 4, 5)]
    pooled = wired(lambda x: torch.cat([each(x).relu().amax(2) for each in widths], 1), *widths)
    return classifier([pooled, nn.Dropout(0.5)], 300, randn(50, 100, 60))


def translator() -> Any:
    encoder, decoder = (nn.GRU(128, 256, batch_first=True) for _ in "ab")
    both = wired(lambda x: decoder(x, encoder(x.flip(1))[1])[0], encoder, decoder)
    return labelling([nn.Embedding(2000, 128), both], 256, 2000, randint(2000, (16, 25)))


def pixels() -> Any:
    return classifier([last_step(nn.RNN(1, 100, batch_first=True))], 100, randn(16, 784, 1))
