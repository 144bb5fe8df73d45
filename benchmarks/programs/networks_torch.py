"""networks_torch.py NAME [MODULE]: the networks of networks_cntk.py, or an export of one.

Each function gives a model and one batch.
"""

import json
import runpy
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn import functional

WITH_ADAM = ("unet", "conv1d", "dropout_mlp", "attention")


def wired(forward: Callable[..., Any], *parts: Any) -> Any:
    """Makes a module of a function that uses those parts."""
    module = nn.Module()
    module.parts, module.forward = nn.ModuleList(parts), forward
    return module


def classifier(parts: list[Any], features: int, *shape: int) -> Any:
    model = nn.Sequential(*parts, nn.Flatten(), nn.Linear(features, 10))
    return model, torch.randn(shape), torch.randint(10, shape[:1])


def normalised(channels: int, maps: int, side: int = 3, stride: int = 1, groups: int = 1) -> Any:
    convolution = nn.Conv2d(channels, maps, side, stride, side // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(maps))


def residual(channels: int, maps: int) -> Any:
    first, second = normalised(channels, maps, 3, maps // channels), normalised(maps, maps)
    shortcut = normalised(channels, maps, 1, 2) if maps > channels else nn.Identity()
    return wired(lambda x: (shortcut(x) + second(first(x).relu())).relu(), first, second, shortcut)


def resnet20() -> Any:
    maps = [16] * 4 + [32] * 3 + [64] * 3
    parts = [normalised(3, 16), nn.ReLU(), *map(residual, maps, maps[1:]), nn.AvgPool2d(8)]
    return classifier(parts, 64, 32, 3, 32, 32)


def mobile() -> Any:
    parts = [normalised(3, 32), nn.ReLU()]
    for channels, maps in ((32, 32), (32, 64), (64, 64)):
        parts += [normalised(channels, channels, groups=channels), nn.ReLU()]
        parts += [normalised(channels, maps, 1), nn.ReLU()]
    return classifier([*parts, nn.AvgPool2d(32)], 64, 16, 3, 32, 32)


def unet() -> Any:
    first, second, third = (
        nn.Conv2d(*pair, 3, padding=1) for pair in ((3, 32), (32, 64), (64, 32))
    )
    widen, last = nn.ConvTranspose2d(64, 32, 2, 2), nn.Conv2d(32, 1, 1)

    def forward(x: Any) -> Any:
        fine = first(x).relu()
        widened = widen(second(functional.max_pool2d(fine, 2)).relu()).relu()
        return last(third(torch.cat([fine, widened], 1)).relu())

    model = wired(forward, first, second, third, widen, last)
    return model, torch.randn(4, 3, 64, 64), torch.randn(4, 1, 64, 64)


def conv1d() -> Any:
    parts = [nn.Conv1d(16, 64, 5, padding=2), nn.ReLU(), nn.MaxPool1d(2)]
    parts += [nn.Conv1d(64, 128, 5, padding=2), nn.ReLU(), nn.MaxPool1d(256)]
    return classifier(parts, 128, 32, 16, 512)


def conv3d() -> Any:
    parts = [nn.Conv3d(3, 16, 3, padding=1), nn.ReLU(), nn.MaxPool3d(2)]
    parts += [nn.Conv3d(16, 32, 3, padding=1), nn.ReLU()]
    return classifier(parts, 32 * 4 * 12 * 12, 4, 3, 8, 24, 24)


def dropout_mlp() -> Any:
    parts = []
    for width in (784, 1024, 1024):
        parts += [nn.Linear(width, 1024), nn.LeakyReLU(), nn.Dropout(0.5)]
    return classifier(parts, 1024, 64, 784)


def tagger(words: int = 943, tags: int = 129, steps: int = 12) -> Any:
    embed, lstm, score = nn.Embedding(words, 150), nn.LSTM(150, 300), nn.Linear(300, tags)
    model = wired(lambda x: score(lstm(embed(x))[0]).view(-1, tags), embed, lstm, score)
    return model, torch.randint(words, (steps, 16)), torch.randint(tags, (steps * 16,))


def language() -> Any:
    return tagger(10000, 10000, 30)


def attending() -> Any:
    query, key, value = (nn.Linear(128, 128) for _ in range(3))
    mix = nn.Sequential(nn.Linear(128, 512), nn.ReLU(), nn.Linear(512, 128))

    def forward(x: Any) -> Any:
        weights = (query(x) @ key(x).mT * 0.09).softmax(-1)
        h = functional.layer_norm(x + weights @ value(x), x.shape[1:])
        return functional.layer_norm(h + mix(h), x.shape[1:])

    return wired(forward, query, key, value, mix)


def attention() -> Any:
    return classifier([attending(), attending()], 64 * 128, 16, 64, 128)


def exported(path: str) -> Any:
    """It takes sequences with the batch first, and gives their scores so."""
    module = runpy.run_path(path)["load"]().train()
    return wired(lambda x: module(x.T if x.dim() == 2 else x).flatten(0, -2), module)


def main(name: str, module: str = "") -> None:
    torch.manual_seed(0)
    model, x, target = globals()[name]()
    model = exported(module) if module else model
    loss_of = functional.mse_loss if name == "unet" else functional.cross_entropy
    optimiser = torch.optim.SGD(model.parameters(), 1e-4, 0.9)
    if name in WITH_ADAM:
        optimiser = torch.optim.Adam(model.parameters(), 1e-4)
    times = []
    for _ in range(15):
        start = time.time()
        optimiser.zero_grad()
        loss = loss_of(model(x), target)
        loss.backward()
        optimiser.step()
        loss.item()
        times.append(time.time() - start)
    print(json.dumps({"seconds": min(times)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
