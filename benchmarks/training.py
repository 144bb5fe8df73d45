"""What a long training needs of memory, and what the guards cost it."""

import json
from pathlib import Path

from bench import Bench
from measure import output, row

PROGRAMS = Path(__file__).parent / "programs"


def changing_sizes(bench: Bench) -> None:
    early, late = map(
        float, output([bench.ours / "bin/python", PROGRAMS / "changing_sizes.py"]).split()
    )
    row("peak memory after 1,000 steps of changing sizes", late, "after 300", early, "MB")


def guards(bench: Bench) -> None:
    """Their cost is the same for each step, and is measured best where there is little else."""
    python = bench.ours / "bin/python"
    quick = json.loads(output([python, PROGRAMS / "networks_cntk.py", "sequences.tagger"]))
    for title, more in (("a step", []), ("a session's step", ["session"])):
        guarded, bare = (
            min(float(output([python, PROGRAMS / "tiny_step.py", kind, *more])) for _ in range(3))
            for kind in ("guarded", "bare")
        )
        row(
            f"the guards' part of {title}",
            (guarded - bare) * 1e6,
            "a step of the tagger",
            quick["trained"] * 1e6,
            "microseconds",
        )
