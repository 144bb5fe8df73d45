"""networks_torch.py FAMILY.NAME [MODULE]: trains and serves a network of in_torch/.

It prints its figures as JSON. MODULE is an export of that network, which then takes its place.
"""

import importlib
import json
import runpy
import sys
from typing import Any

import torch
from in_torch.parts import wired
from timing import WITH_ADAM, best_seconds
from torch.nn import functional


def exported(path: str) -> Any:
    module = runpy.run_path(path)["load"]().train()
    return wired(lambda x: module(x).flatten(0, -2), module)


def main(name: str, module: str = "") -> None:
    torch.manual_seed(0)
    family, function = name.split(".")
    model, x, target = getattr(importlib.import_module("in_torch." + family), function)()
    model = exported(module) if module else model
    loss_of = functional.mse_loss if target.is_floating_point() else functional.cross_entropy
    optimiser = torch.optim.SGD(model.parameters(), 1e-4, 0.9)
    if function in WITH_ADAM:
        optimiser = torch.optim.Adam(model.parameters(), 1e-4)

    def step() -> None:
        optimiser.zero_grad()
        loss = loss_of(model(x), target)
        loss.backward()
        optimiser.step()
        loss.item()

    figures, one = {"trained": best_seconds(step)}, x[:1]
    model.eval()
    with torch.inference_mode():
        figures["served"] = best_seconds(lambda: model(one))
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
