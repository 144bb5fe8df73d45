"""Proves and measures CNTK on this machine's card. Each step leaves a file of its output.

Run it with a Python 3.12 that has numpy, scipy, PyTorch and NVIDIA's wheels of CUDA 13.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
import venv
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

KIT = Path(__file__).resolve().parent
ENV = KIT / "env"
AIM = 1.5  # times PyTorch's step
LOSS_TOLERANCE = 0.01  # relative, after twelve steps


def install() -> None:
    """Makes the kit's folder a virtual environment that also sees this Python's packages."""
    venv.create(ENV, symlinks=True)
    site = ENV / "lib/python3.12/site-packages"
    theirs = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    (site / "machine.pth").write_text("".join(f"{folder}\n" for folder in theirs))
    for folder in theirs:
        # The doctor looks for numpy and scipy here, and the bridge for NVIDIA's libraries.
        for library in (
            x for name in ("numpy", "scipy", "nvidia/*/lib/*") for x in folder.glob(name)
        ):
            link = site / library.relative_to(folder)
            link.parent.mkdir(parents=True, exist_ok=True)
            if not os.path.lexists(link):
                link.symlink_to(library)


def keep_logs_in(results: Path) -> None:
    """The tool then writes its logs among the results, to outlive a step that is cut off."""
    (results / "logs").mkdir(exist_ok=True)
    link = KIT / "state/logs"
    link.unlink(missing_ok=True)
    link.symlink_to(results.resolve() / "logs")


def tool(log: TextIO, *arguments: str) -> bool:
    command = [str(ENV / "bin/cntk-env"), arguments[0], "-p", str(ENV), *arguments[1:]]
    return subprocess.run(command, stdout=log, stderr=log).returncode == 0


def compile_and_examine(log: TextIO, rehearse: bool) -> bool:
    trained = tool(log, "check", "--device", "gpu")
    tool(log, "doctor", "--verbose")
    return trained


def check(log: TextIO, rehearse: bool) -> bool:
    return tool(log, "check", "--device", "gpu", "--thorough", "--json")


def tests(log: TextIO, rehearse: bool) -> bool:
    words = ["ops/tests/reshaping"] if rehearse else ["ops/", "layers/"]
    return tool(log, "check", "--device", "gpu", "--json", "--suite", *words)


def _step(log: TextIO, *command: str | Path) -> dict[str, float] | None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=log, text=True)
    return None if done.returncode else dict(json.loads(done.stdout.splitlines()[-1]))


def benchmark(log: TextIO, rehearse: bool) -> bool:
    """The same steps on the CPU say what the loss must be. A missed aim is reported, and passes."""
    is_right, shrink = True, "32" if rehearse else "1"
    for model in ("mlp", "cnn", "cudnn-lstm"):
        ours, on_cpu = (
            _step(log, ENV / "bin/python", KIT / "step_cntk.py", model, device, shrink)
            for device in ("gpu", "cpu")
        )
        torch = _step(
            log, sys.executable, KIT / "step_torch.py", model, "cpu" if rehearse else "cuda"
        )
        if not (ours and on_cpu and torch):
            return False
        ratio = ours["seconds"] / torch["seconds"]
        verdict = "within the aim" if ratio <= AIM else f"the aim of {AIM} is MISSED"
        agrees = math.isclose(ours["loss"], on_cpu["loss"], rel_tol=LOSS_TOLERANCE)
        is_right = is_right and agrees
        line = (
            f"{model}: {1000 * ours['seconds']:.2f} ms, PyTorch {1000 * torch['seconds']:.2f} ms, "
        )
        line += f"ratio {ratio:.2f}; {'a rehearsal, so no measure' if rehearse else verdict}. "
        line += f"The loss is {ours['loss']:.5f}, and on the CPU {on_cpu['loss']:.5f}"
        print(line + ("." if agrees else ": WRONG."), file=log, flush=True)
    return is_right


STEPS: dict[str, Callable[[TextIO, bool], bool]] = {
    "compile": compile_and_examine,
    "check": check,
    "tests": tests,
    "benchmark": benchmark,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    parser.add_argument("--results", type=Path, default=Path("results"), metavar="DIR")
    parser.add_argument("--rehearse", action="store_true", help="less work, for the software GPU")
    args = parser.parse_args()
    if sys.version_info[:2] != (3, 12):
        parser.error(f"the kit is for Python 3.12, and this is {sys.version.split()[0]}")
    install()
    os.environ["CNTK_ENV_HOME"] = str(KIT / "state")
    args.results.mkdir(parents=True, exist_ok=True)
    keep_logs_in(args.results)
    failures = 0
    for name in args.steps:
        path, start = args.results / f"{name}.txt", time.monotonic()
        with path.open("a") as log:
            print(f"{name}: started. If no verdict follows, it was cut off.", file=log, flush=True)
            passed = STEPS[name](log, args.rehearse)
            print(f"{name}: {'ok' if passed else 'FAILED'}", file=log)
        failures += not passed
        seconds = time.monotonic() - start
        print(f"{name}: {'ok' if passed else 'FAILED'} in {seconds:.0f} s; see {path}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
