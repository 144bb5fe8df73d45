"""Random convolutions, poolings and batch normalisations, judged by PyTorch in float64."""

import json
import math
import random

import numpy
import pytest
from support import program, slow

OFF = {"CNTK_ENV_NO_TUNING": "1"}
KINDS = ["plain"] * 3 + ["transposed", "transposed", "max", "average", "batch_norm"]


def draw_case(chance):
    rank, kind = chance.randint(1, 3), chance.choice(KINDS)
    is_convolution = kind in ("plain", "transposed")

    def each_axis(*choices):
        return [chance.choice(choices) for _ in range(rank)]

    return {
        "kind": kind,
        "kernel": each_axis(1, 2, 2, 3, 3, 4, 5),
        "strides": each_axis(1, 1, 2, 2, 3),
        "dilation": each_axis(1, 1, 1, 2, 3)
        if is_convolution and chance.random() < 0.5
        else [1] * rank,
        "padded": each_axis(False, True),
        "groups": chance.choice([1, 1, 2, 3, 8]) if kind == "plain" else 1,
        "counts_padding": chance.random() < 0.5,
        "is_free": chance.random() < 0.3,
        "is_used_twice": chance.random() < 0.3,
    }


def spans(case):
    return [(k - 1) * d + 1 for k, d in zip(case["kernel"], case["dilation"], strict=True)]


def padded(case, x, filling=0.0):
    """CNTK centres the windows on the input. That can also cut its start off."""
    from torch.nn import functional

    amounts = []
    for size, span, stride, is_padded in zip(
        x.shape[2:], spans(case), case["strides"], case["padded"], strict=True
    ):
        reach = (size - 1) // stride * stride
        before = (span - 1) // 2 - (size - 1 - reach) // 2
        amounts = ([before, reach + span - size - before] if is_padded else [0, 0]) + amounts
    return functional.pad(x, amounts, value=filling)


def in_torch(case, x, w):
    import torch
    from torch.nn import functional

    kind, strides, rank = case["kind"], case["strides"], x.ndim - 2
    if kind == "batch_norm":
        flat = x if w.ndim == 1 else x.flatten(1)
        y = functional.batch_norm(flat, None, None, w.flatten(), None, training=True)
        return y.reshape(x.shape) + 0.5
    if kind == "plain":
        convolve = getattr(functional, f"conv{rank}d")
        return convolve(padded(case, x), w, None, strides, 0, case["dilation"], case["groups"])
    if kind == "transposed":
        y = getattr(functional, f"conv_transpose{rank}d")(
            x, w, None, strides, dilation=case["dilation"]
        )
        for axis, (span, is_padded) in enumerate(zip(spans(case), case["padded"], strict=True), 2):
            y = y.narrow(axis, (span - 1) // 2, y.shape[axis] - span + 1) if is_padded else y
        return y
    if kind == "max":
        pool = getattr(functional, f"max_pool{rank}d")
        return pool(padded(case, x, -math.inf), case["kernel"], strides)
    pool = getattr(functional, f"avg_pool{rank}d")
    y, counted = (pool(padded(case, z), case["kernel"], strides) for z in (x, torch.ones_like(x)))
    return y if case["counts_padding"] else y / counted


def draw_arrays(case, chance, dtype):
    """Returns what CNTK is given, and what it must find."""
    import torch

    numbers = numpy.random.default_rng(chance.getrandbits(32))
    widths = [1, 2, 3] if case["groups"] > 2 else [1, 2, 3, 8, 19]
    channels, maps = (chance.choice(widths) for _ in range(2))
    extra = [40, 20, 6][len(case["kernel"]) - 1]

    def draw(*shape):
        return torch.tensor(
            numbers.standard_normal(shape).astype(dtype).astype(float), requires_grad=True
        )

    def draw_sizes():
        return [span + chance.randrange(extra) for span in spans(case)]

    sizes = draw_sizes()
    shapes = {"transposed": (channels, maps, *case["kernel"])}
    shapes["batch_norm"] = (channels, *sizes * (not case["is_free"] and chance.random() < 0.4))
    w = draw(*shapes.get(case["kind"], (maps * case["groups"], channels, *case["kernel"])))
    given, right = {"w": w}, {}
    for n in "01":
        x = draw(chance.randint(3, 5), channels * case["groups"], *sizes)
        y = in_torch(case, x, w) * (1 + case["is_used_twice"])
        dy = draw(*y.shape)
        dx, dw = torch.autograd.grad(y, [x, w], dy, allow_unused=True)
        given |= {"x" + n: x, "dy" + n: dy}
        right |= {"y" + n: y, "dx" + n: dx} | ({} if dw is None else {"dw" + n: dw})
        sizes = draw_sizes() if case["is_free"] else sizes
    return {name: each.detach().numpy().astype(dtype) for name, each in given.items()}, right


@pytest.fixture
def disagreements(tmp_path):
    def find(prefix, count, dtype, variables):
        cases, rights = [], []
        for seed in range(count):
            cases.append(draw_case(chance := random.Random(seed)))
            given, right = draw_arrays(cases[-1], chance, dtype)
            numpy.savez(tmp_path / f"{seed}.npz", **given)
            rights.append(right)
        (tmp_path / "cases.json").write_text(json.dumps(cases))
        report = program(prefix, "geometries.py", tmp_path, env=variables)
        wrong = {seed: (cases[int(seed)], error) for seed, error in report["errors"].items()}
        allowed = 1e-4 if dtype == "float32" else 1e-9
        for seed in (seed for seed in range(count) if str(seed) not in wrong):
            found = numpy.load(tmp_path / f"{seed}.out.npz")
            for name, right in ((name, x.detach().numpy()) for name, x in rights[seed].items()):
                limit = allowed * max(1, abs(right).max())
                if found[name].shape != right.shape or not abs(found[name] - right).max() <= limit:
                    wrong[seed] = cases[seed], name
        return wrong, report["has_onednn"]

    return find


@pytest.mark.parametrize(
    ("release", "count", "dtype", "variables"),
    [
        ("2.7", 400, "float32", {}),
        ("2.7", 200, "float64", {}),
        ("2.7", 200, "float32", OFF),
        slow("2.7", 5000, "float32", {}),
        ("2.6", 100, "float32", {}),
        slow("2.6", 400, "float64", OFF),
        ("2.5.1", 100, "float32", {}),
        slow("2.5.1", 400, "float64", OFF),
    ],
)
def test_values_and_gradients_agree(site, disagreements, release, count, dtype, variables):
    uses_onednn = dtype == "float32" and not variables
    assert disagreements(site.stack(release=release), count, dtype, variables) == ({}, uses_onednn)


def test_without_onednn_nothing_is_wrong(copy, disagreements):
    prefix = copy()
    (prefix / "lib/cntk/deps/libcntk-dnnl.so.3").unlink()
    assert disagreements(prefix, 100, "float32", {}) == ({}, False)
