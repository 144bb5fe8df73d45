"""A training step of nine networks, against PyTorch and Microsoft's wheel."""

import json
import statistics
from pathlib import Path

from bench import Bench
from measure import Command, output, row

PROGRAMS = Path(__file__).parent / "programs"
NETWORKS = ["resnet20", "mobile", "unet", "conv1d", "conv3d", "dropout_mlp", "tagger", "language"]
NETWORKS += ["attention"]


def _best(rounds: int, name: str, *commands: Command) -> list[dict[str, float]]:
    """In turns, so that a change in the machine's load hits them all."""
    table = [[json.loads(output([*each, name])) for each in commands] for _ in range(rounds)]
    return [min(column, key=lambda run: run["seconds"]) for column in zip(*table, strict=True)]


def training(bench: Bench) -> None:
    python, program = bench.ours / "bin/python", PROGRAMS / "networks_cntk.py"
    gains: list[list[float]] = []
    print(
        "network | ours, ms | PyTorch | gain | the wheel | gain | our memory / its | losses differ"
    )
    for name in NETWORKS:
        ours, torch = _best(
            3, name, [python, program], [bench.torch, PROGRAMS / "networks_torch.py"]
        )
        (wheel,) = _best(1, name, [*bench.wheel, program])
        gains.append([other["seconds"] / ours["seconds"] for other in (torch, wheel)])
        cells = [name, f"{ours['seconds'] * 1000:.1f}"]
        for other, gain in zip((torch, wheel), gains[-1], strict=True):
            cells += [f"{other['seconds'] * 1000:.1f}", f"{gain:.2f}"]
        cells += [f"{ours['megabytes'] / wheel['megabytes']:.2f}"]
        print(*cells, f"{abs(ours['loss'] - wheel['loss']):.0e}", sep=" | ", flush=True)
    for rival, column in zip(("PyTorch", "the wheel"), zip(*gains, strict=True), strict=True):
        print(f"geometric mean: {statistics.geometric_mean(column):.2f} times as fast as {rival}")


def changing_sizes(bench: Bench) -> None:
    early, late = map(
        float, output([bench.ours / "bin/python", PROGRAMS / "changing_sizes.py"]).split()
    )
    row("peak memory after 1,000 steps of changing sizes", late, "after 300", early, "MB")


def guards(bench: Bench) -> None:
    """Their cost is the same for each step, and is measured best where there is little else."""
    python = bench.ours / "bin/python"
    (quick,) = _best(1, "tagger", [python, PROGRAMS / "networks_cntk.py"])
    for title, more in (("a step", []), ("a session's step", ["session"])):
        guarded, bare = (
            min(float(output([python, PROGRAMS / "tiny_step.py", kind, *more])) for _ in range(3))
            for kind in ("guarded", "bare")
        )
        row(
            f"the guards' part of {title}",
            (guarded - bare) * 1e6,
            "a step of the tagger",
            quick["seconds"] * 1e6,
            "microseconds",
        )
