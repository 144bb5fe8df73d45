"""train_in_pytorch.py FOLDER NAME...: takes the steps of train_in_cntk.py with each module."""

import importlib
import inspect
import json
import sys

import numpy
import torch

STEPS, RATE = 20, 0.01


def scores_and_labels(model, saved, step):
    """Gives those of the real steps, as one batch."""
    lengths, label = (torch.tensor(saved[f"{step} {name}"]) for name in ("lengths", "label"))
    fed = {
        name: lengths if name.endswith("_lengths") else torch.tensor(saved[f"{step} {name}"])
        for name in inspect.signature(model.forward).parameters
    }
    scores = model(**fed)
    if label.dim() == 2:
        return scores, label
    is_real = torch.arange(label.shape[1]) < lengths[:, None]
    return scores[is_real], label[is_real]


def train(name):
    model, saved = importlib.import_module(name).load().train(), numpy.load(f"{name}.npz")
    optimiser, losses = torch.optim.SGD(model.parameters(), RATE), []
    for step in range(STEPS):
        scores, labels = scores_and_labels(model, saved, step)
        loss = torch.nn.functional.cross_entropy(scores, labels, reduction="sum")
        optimiser.zero_grad()
        loss.backward()
        assert all(each.grad is not None for each in model.parameters())
        optimiser.step()
        losses.append(loss.item() / len(labels))
    predictions = scores_and_labels(model.eval(), saved, STEPS - 1)[0]
    return {"losses": losses, "predictions": predictions.ravel().tolist()}


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    print(json.dumps({name: train(name) for name in sys.argv[2:]}))
