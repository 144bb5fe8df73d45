"""`model export`: its own cost, and the speed of what it writes."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from bench import TOOL, Bench
from measure import Command, output, row, seconds_and_peak

from cntk_env.models import tools

PROGRAMS = Path(__file__).parent / "programs"


def _export(bench: Bench, name: str, times: int) -> tuple[Path, float, int]:
    path = bench.folder / f"{name}-{times}"
    output([bench.ours / "bin/python", PROGRAMS / "save_model.py", name, str(times), path])
    command: Command = [TOOL, "model", "export", path, "-p", bench.ours, "--output", f"{path}.onnx"]
    return path, *seconds_and_peak(command, os.environ)


def _words(bench: Bench, timer: Command, variables: Mapping[str, str]) -> None:
    """Both sides start from the words' numbers."""
    for name in ("embedding", "tagger"):
        path = bench.folder / f"words-{name}"
        cntks = float(output([bench.ours / "bin/python", PROGRAMS / "words.py", name, path]))
        export: Command = [TOOL, "model", "export", path, "-p", bench.ours, "--ids", "words"]
        output([*export, "--output", f"{path}.onnx"])
        (ours,) = json.loads(output([*timer, "--batch", "8", f"{path}.onnx"], variables))
        row(f"{name} of 100,000 words, with --ids", ours * 1000, "CNTK", cntks * 1000, "ms")


def exporting(bench: Bench) -> None:
    variables = os.environ | {"PYTHONPATH": str(tools.onnx_folder())}
    timer = [bench.home / "toolchain/bin/python", PROGRAMS / "run_onnx.py"]
    _words(bench, timer, variables)
    for name in ("resnet", "lstm"):
        path, seconds, peak = _export(bench, name, 1)
        ours, own = json.loads(output([*timer, f"{path}.onnx", f"{path}.own.onnx"], variables))
        row(f"{name} in onnxruntime", ours * 1000, "CNTK's own export", own * 1000, "ms")
        large, more_seconds, more_peak = _export(bench, name, 10)
        sizes = large.stat().st_size / 1e6, path.stat().st_size / 1e6
        row(f"a large {name}'s file", sizes[0], "the usual one's", sizes[1], "MB")
        row("its export", more_seconds, "the usual one's", seconds)
        row("its export's memory", more_peak / 1e6, "the usual one's", peak / 1e6, "MB")


def modules(bench: Bench) -> None:
    """A training step of an exported module, against the same network as written for PyTorch."""
    for name, options in (("images.resnet20", []), ("sequences.tagger", ["--ids", "words"])):
        model, module = (bench.folder / name.replace(".", "_") / x for x in ("old.model", "new.py"))
        model.parent.mkdir()
        output([bench.ours / "bin/python", PROGRAMS / "networks_cntk.py", name, model])
        output([TOOL, "model", "export", model, "-p", bench.ours, "--output", module, *options])
        plain: Command = [bench.torch, PROGRAMS / "networks_torch.py", name]
        rounds = [[json.loads(output(x)) for x in ([*plain, module], plain)] for _ in range(5)]
        ours, theirs = (min(x["trained"] for x in side) for side in zip(*rounds, strict=True))
        row(f"a step of {name}'s module", ours * 1000, "the benchmark's", theirs * 1000, "ms")
