"""forward_backward beside PyTorch's ctc_loss."""

import json

import numpy
import pytest
import torch
from support import NEWEST, program, slow, software_gpu


def draw_batch(seed):
    """CNTK takes the labels as frames, with a 2 where one starts. A long delay is no limit."""
    random = numpy.random.RandomState(seed)
    classes = random.choice([2, 3, 30])
    blank, labels, frames = int(random.randint(classes)), [], []
    for steps in random.randint(1, 40, random.randint(1, 6)):
        starts = numpy.flatnonzero(random.rand((steps + 1) // 2) < random.rand()) * 2
        labels.append(random.choice(numpy.delete(range(classes), blank), len(starts)))
        frames.append(numpy.eye(classes)[[blank] * steps])
        for start, label in zip(starts, labels[-1], strict=True):
            frames[-1][start:], frames[-1][start] = (
                numpy.eye(classes)[label],
                2 * numpy.eye(classes)[label],
            )
    scores = [random.randint(-12, 12, each.shape) / 4 for each in frames]
    batch = {"scores": [x.tolist() for x in scores], "frames": [x.tolist() for x in frames]}
    return labels, batch | {
        "blank": blank,
        "delay": (-1, 99)[seed % 3 == 0],
        "dtype": "fd"[seed % 2],
    }


@pytest.mark.parametrize(
    ("python", "device", "count"),
    [("3.6", "cpu", 40), slow(NEWEST, "cpu", 2000), slow("3.6", "gpu", 8)],
)
def test_losses_and_gradients(site, noting_options, python, device, count):
    labels, batches = zip(*map(draw_batch, range(count)), strict=True)
    options = {"input": json.dumps(batches), "before": software_gpu() if device == "gpu" else ()}
    results = program(
        site.stack(python, device),
        "operations/ctc_losses.py",
        device,
        env=noting_options,
        **options,
    )
    for targets, batch, found in zip(labels, batches, results, strict=True):
        scores = [
            torch.tensor(each, dtype=torch.float64, requires_grad=True) for each in batch["scores"]
        ]
        loss = sum(
            torch.nn.functional.ctc_loss(
                x.log_softmax(1), torch.tensor(y), (len(x),), (len(y),), batch["blank"], "sum"
            )
            for x, y in zip(scores, targets, strict=True)
        )
        loss.backward()
        assert found["loss"] == pytest.approx(loss.item(), rel=1e-5)
        for gradient, x in zip(found["gradients"], scores, strict=True):
            numpy.testing.assert_allclose(gradient, x.grad, atol=2e-4)
