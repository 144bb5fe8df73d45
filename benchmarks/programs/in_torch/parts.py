"""What the networks share: their data and some layers."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn


def wired(forward: Callable[..., Any], *parts: Any) -> Any:
    """Makes a module of a function that uses those parts."""
    module = nn.Module()
    module.parts, module.forward = nn.ModuleList(parts), forward
    return module


def classifier(parts: list[Any], features: int, x: Any) -> Any:
    model = nn.Sequential(*parts, nn.Flatten(), nn.Linear(features, 10))
    return model, x, torch.randint(10, x.shape[:1])


def regression(parts: list[Any], x: Any) -> Any:
    model = nn.Sequential(*parts)
    return model, x, torch.randn_like(model(x))


def labelling(parts: list[Any], features: int, tags: int, x: Any) -> Any:
    """Each step of a sequence has a class."""
    model = nn.Sequential(*parts, nn.Linear(features, tags), nn.Flatten(0, 1))
    return model, x, torch.randint(tags, (x.shape[0] * x.shape[1],))


def convolved(channels: int, maps: int, side: int) -> Any:
    return nn.Sequential(nn.Conv2d(channels, maps, side, padding=side // 2), nn.ReLU())


def normalised(channels: int, maps: int, side: int = 3, stride: int = 1, groups: int = 1) -> Any:
    convolution = nn.Conv2d(channels, maps, side, stride, side // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(maps))


def every_step(layer: Any) -> Any:
    return wired(lambda x: layer(x)[0], layer)


def last_step(layer: Any) -> Any:
    return wired(lambda x: layer(x)[0][:, -1], layer)
