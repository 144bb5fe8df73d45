"""Networks of convolutions."""

from typing import Any

import torch
from torch import nn, randn
from torch.nn import functional

from .parts import classifier, convolved, normalised, regression, wired


def lenet() -> Any:
    parts = [convolved(1, 8, 5), nn.MaxPool2d(2), convolved(8, 16, 5), nn.MaxPool2d(2)]
    return classifier(parts, 16 * 7 * 7, randn(64, 1, 28, 28))


def _residual(channels: int, maps: int) -> Any:
    first, second = normalised(channels, maps, 3, maps // channels), normalised(maps, maps)
    shortcut = normalised(channels, maps, 1, 2) if maps > channels else nn.Identity()
    return wired(lambda x: (shortcut(x) + second(first(x).relu())).relu(), first, second, shortcut)


def resnet20() -> Any:
    maps = [16] * 4 + [32] * 3 + [64] * 3
    parts = [normalised(3, 16), nn.ReLU(), *map(_residual, maps, maps[1:]), nn.AvgPool2d(8)]
    return classifier(parts, 64, randn(32, 3, 32, 32))


def _narrowing(channels: int, maps: int, stride: int) -> Any:
    shortcut = nn.Identity() if channels == 4 * maps else normalised(channels, 4 * maps, 1, stride)
    narrow = [normalised(channels, maps, 1), nn.ReLU(), normalised(maps, maps, 3, stride)]
    body = nn.Sequential(*narrow, nn.ReLU(), normalised(maps, 4 * maps, 1))
    return wired(lambda x: (shortcut(x) + body(x)).relu(), shortcut, body)


def bottleneck() -> Any:
    parts, channels = [normalised(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(2)], 64
    for maps, stride in ((64, 1), (64, 1), (128, 2), (128, 1), (256, 2), (256, 1)):
        parts.append(_narrowing(channels, maps, stride))
        channels = 4 * maps
    return classifier([*parts, nn.AvgPool2d(7)], channels, randn(8, 3, 112, 112))


def _branching(channels: int) -> Any:
    branches = [convolved(channels, 32, 1)]
    branches += [nn.Sequential(convolved(channels, 32, 1), convolved(32, 32, n)) for n in (3, 5)]
    branches += [nn.Sequential(nn.MaxPool2d(3, 1, 1), convolved(channels, 32, 1))]
    joined = wired(lambda x: torch.cat([branch(x) for branch in branches], 1), *branches)
    return nn.Sequential(joined, nn.MaxPool2d(2))


def inception() -> Any:
    parts = [convolved(3, 64, 3), *map(_branching, (64, 128, 128))]
    return classifier(parts, 128 * 4 * 4, randn(16, 3, 32, 32))


def _growing(channels: int) -> Any:
    more = nn.Conv2d(channels, 12, 3, padding=1, bias=False)
    body = nn.Sequential(nn.BatchNorm2d(channels), nn.ReLU(), more)
    return wired(lambda x: torch.cat([x, body(x)], 1), body)


def densenet() -> Any:
    parts = [convolved(3, 24, 3)]
    for first in (24, 72):
        parts += [*map(_growing, range(first, first + 48, 12)), nn.AvgPool2d(2)]
    return classifier(parts, 120 * 8 * 8, randn(16, 3, 32, 32))


def mobile() -> Any:
    parts = [normalised(3, 32), nn.ReLU()]
    for channels, maps in ((32, 32), (32, 64), (64, 64)):
        parts += [normalised(channels, channels, groups=channels), nn.ReLU()]
        parts += [normalised(channels, maps, 1), nn.ReLU()]
    return classifier([*parts, nn.AvgPool2d(32)], 64, randn(16, 3, 32, 32))


def unet() -> Any:
    first, second, third = convolved(3, 32, 3), convolved(32, 64, 3), convolved(64, 32, 3)
    widen, last = nn.ConvTranspose2d(64, 32, 2, 2), nn.Conv2d(32, 1, 1)

    def forward(x: Any) -> Any:
        fine = first(x)
        widened = widen(second(functional.max_pool2d(fine, 2))).relu()
        return last(third(torch.cat([fine, widened], 1)))

    return regression([wired(forward, first, second, third, widen, last)], randn(4, 3, 64, 64))


def gan() -> Any:
    parts = [nn.Linear(100, 128 * 7 * 7), nn.BatchNorm1d(128 * 7 * 7), nn.ReLU()]
    parts += [nn.Unflatten(1, (128, 7, 7)), nn.ConvTranspose2d(128, 64, 4, 2), nn.BatchNorm2d(64)]
    parts += [nn.ReLU(), nn.ConvTranspose2d(64, 1, 4, 2), nn.Sigmoid()]
    parts += [nn.Conv2d(1, 32, 4, 2), nn.LeakyReLU(), nn.Conv2d(32, 64, 4, 2), nn.LeakyReLU()]
    return classifier(parts, 64 * 7 * 7, randn(32, 100))


def atari() -> Any:
    parts = [nn.Conv2d(4, 32, 8, 4), nn.ReLU(), nn.Conv2d(32, 64, 4, 2), nn.ReLU()]
    parts += [nn.Conv2d(64, 64, 3), nn.ReLU(), nn.Flatten(), nn.Linear(64 * 7 * 7, 512)]
    return regression([*parts, nn.ReLU(), nn.Linear(512, 6)], randn(32, 4, 84, 84))


def conv1d() -> Any:
    parts = [nn.Conv1d(16, 64, 5, padding=2), nn.ReLU(), nn.MaxPool1d(2)]
    parts += [nn.Conv1d(64, 128, 5, padding=2), nn.ReLU(), nn.MaxPool1d(256)]
    return classifier(parts, 128, randn(32, 16, 512))


def conv3d() -> Any:
    parts = [nn.Conv3d(3, 16, 3, padding=1), nn.ReLU(), nn.MaxPool3d(2)]
    parts += [nn.Conv3d(16, 32, 3, padding=1), nn.ReLU()]
    return classifier(parts, 32 * 4 * 12 * 12, randn(4, 3, 8, 24, 24))
