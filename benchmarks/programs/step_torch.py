"""step_torch.py MODEL [cpu|cuda]: the models of step_cntk.py, in PyTorch."""

import json
import sys
import time
from typing import Any

import torch
from torch import nn

STEPS = 12


def build(name: str) -> tuple[Any, Any, tuple[int, ...]]:
    """The layers, the function that runs them, and the batch's shape."""
    if name.endswith("lstm"):
        parts = nn.ModuleList([nn.LSTM(256, 512, batch_first=True), nn.Linear(512, 10)])
        return parts, lambda x: parts[1](parts[0](x)[0][:, -1]), (64, 20, 256)
    if name == "mlp":
        hidden = [nn.Linear(1024, 2048), nn.ReLU(), nn.Linear(2048, 2048), nn.ReLU()]
        model = nn.Sequential(*hidden, nn.Linear(2048, 10))
        return model, model, (256, 1024)
    a, b, c = (
        nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU())
        for inputs, outputs in ((3, 64), (64, 64), (64, 128))
    )
    pool = nn.MaxPool2d(2)
    model = nn.Sequential(a, b, pool, c, pool, nn.Flatten(), nn.Linear(128 * 8 * 8, 10))
    return model, model, (32, 3, 32, 32)


def main(name: str, device: str = "cpu") -> None:
    torch.backends.cudnn.allow_tf32 = False  # as in CNTK
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    layers, model, shape = build(name)
    optimiser = torch.optim.SGD(layers.to(device).parameters(), 0.01)
    x, label = torch.randn(shape), torch.randint(10, shape[:1])
    times = []
    for _ in range(STEPS):
        start = time.time()
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(x.to(device)), label.to(device))
        loss.backward()
        optimiser.step()
        loss.item()  # which waits for a GPU
        times.append(time.time() - start)
    print(json.dumps({"seconds": min(times)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
