"""Networks like users' own, trained and served, against PyTorch and Microsoft's wheel."""

import json
from pathlib import Path
from statistics import geometric_mean, median

from bench import Bench
from measure import Command, output, row

PROGRAMS = Path(__file__).parent / "programs"
RUNS = 3
TUNED = {
    "images": "lenet resnet20 bottleneck inception densenet mobile unet gan atari conv1d conv3d",
    "dense": "policy table recommender clicks autoencoder dropout_mlp attention",
    "sequences": "short_series long_series sentiment tagger characters language speech",
}
UNTUNED = {"untuned": "vgg audio sentences translator pixels"}
Figures = dict[str, float]


def _medians(runs: int, name: str, *commands: Command) -> list[Figures]:
    """In turns, so that a change in the machine's load hits them all."""
    table = [[json.loads(output([*each, name])) for each in commands] for _ in range(runs)]
    return [
        {key: median(run[key] for run in column) for key in column[0]}
        for column in zip(*table, strict=True)
    ]


def _gains(bench: Bench, name: str) -> list[float]:
    """Prints a network's row. Its gains are over PyTorch and the wheel, trained and then served."""
    python, program = bench.ours / "bin/python", PROGRAMS / "networks_cntk.py"
    in_torch: Command = [bench.torch, PROGRAMS / "networks_torch.py"]
    ours, torch = _medians(RUNS, name, [python, program], in_torch)
    (wheel,) = _medians(1, name, [*bench.wheel, program])
    cells, gains = [name], []
    for work in ("trained", "served"):
        gains += [other[work] / ours[work] for other in (torch, wheel)]
        cells += [f"{ours[work] * 1000:.3g}", *(f"{gain:.2f}" for gain in gains[-2:])]
    cells += [f"{ours['megabytes'] / wheel['megabytes']:.2f}"]
    print(*cells, f"{abs(ours['loss'] / wheel['loss'] - 1):.0e}", sep=" | ", flush=True)
    return gains


def networks(bench: Bench) -> None:
    rivals = "gain over PyTorch | over the wheel"
    print(f"network | a step, ms | {rivals} | a prediction, ms | {rivals} | memory | losses differ")
    for families in (TUNED, UNTUNED):
        names = [f"{family}.{each}" for family, all in families.items() for each in all.split()]
        table = [_gains(bench, name) for name in names]
        means = [f"{geometric_mean(column):.2f}" for column in zip(*table, strict=True)]
        print("geometric mean", "", *means[:2], "", *means[2:], sep=" | ")


def clones(bench: Bench) -> None:
    """Each thread has a clone and one core."""
    serve: Command = ["env", "OMP_NUM_THREADS=1", bench.ours / "bin/python"]
    for name in ("images.resnet20", "dense.attention", "sequences.speech"):
        program: Command = [*serve, PROGRAMS / "serve_clones.py", name]
        table = [[float(output([*program, count])) for count in "12"] for _ in range(RUNS)]
        one, two = map(median, zip(*table, strict=True))
        row(f"{name} on two threads", two, "on one", one, "predictions a second")
