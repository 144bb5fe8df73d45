"""Picks the device, has the environment train FeedForwardNet on it, and judges the result."""

import math
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from cntk_env import catalog
from cntk_env.check import Checkable
from cntk_env.gpu import driver, verdict
from cntk_env.gpu.verdict import Verdict
from cntk_env.system import host, process
from cntk_env.system.progress import say

MAX_ERROR_RATE = 0.15  # the clouds overlap, so about 0.07 is the best there is; guessing gives 0.5
MAX_DIFFERENCE = 1e-3  # relative; cuDNN sums in another order
LIMIT, COMPILING_LIMIT = 120, 2 * 3600


@dataclass(frozen=True)
class Result:
    status: str  # "ok" or "fail"
    device: str
    message: str
    error_rate: float | None = None
    seconds: float | None = None
    differences: dict[str, float | None] = field(default_factory=dict)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Result":
        return cls(**{f.name: saved[f.name] for f in fields(cls) if f.name in saved})

    def as_json(self) -> dict[str, Any]:
        return {"schema": 1} | asdict(self)


def choose(environment: Checkable, wanted: str, found: driver.Driver | None = None) -> Verdict:
    """Says which card to train on, or why none."""
    if wanted == "cpu":
        return Verdict("asked", "")
    if environment.device == "cpu":
        return Verdict("cpu-build", "this is the CPU build of CNTK")
    return verdict.judge(found or driver.probe(), catalog.nearest_release(environment.release))


def visibility(choice: Verdict) -> dict[str, str]:
    """CNTK asks the driver for its cards even to use the CPU, and the driver may be the trouble."""
    return {} if choice.card else {"CUDA_VISIBLE_DEVICES": host.NO_CARDS}


def train(environment: Checkable, choice: Verdict, patient: bool = True) -> process.Outcome:
    device = str(choice.card.index) if choice.card else "cpu"
    limit = COMPILING_LIMIT if choice.needs_compiling and patient else LIMIT
    command = environment.command("feedforward.py", device)
    return environment.run_inside(command, limit, visibility(choice))


def judge(outcome: process.Outcome, choice: Verdict) -> Result:
    device = "gpu" if choice.card else "cpu"
    where = f"on the GPU, {choice.card.name}" if choice.card else "on the CPU"
    if outcome.status != 0 or not outcome.reports:
        return Result("fail", device, f"Training FeedForwardNet {where} {outcome.failure}")

    report = outcome.reports[-1]
    error_rate, reference = report["error_rate"], "the CPU's" if choice.card else "numpy's"
    # Written so that NaN fails.
    wrong = [name for name, off in report["differences"].items() if not off <= MAX_DIFFERENCE]
    status = "fail"
    if report["device"] != device:
        message = f"FeedForwardNet was to train {where}, but ran on the {report['device'].upper()}"
    elif not error_rate <= MAX_ERROR_RATE:
        message = f"FeedForwardNet did not learn {where}: its error is {error_rate:.3f}"
    elif wrong:
        message = f"The results of {' and '.join(sorted(wrong))} {where} differ from {reference}"
    else:
        status, message = "ok", f"FeedForwardNet trained {where}, to an error of {error_rate:.3f}"
        if not choice.card and choice.cause not in ("asked", "cpu-build"):
            message += f". No GPU is in use: {choice.message}"
    differences = {name: _finite(off) for name, off in report["differences"].items()}
    seconds = round(report["seconds"], 2)
    return Result(status, report["device"], message, _finite(error_rate), seconds, differences)


def _finite(value: float) -> float | None:
    """JSON has no NaN."""
    return value if math.isfinite(value) else None


def run(environment: Checkable, wanted: str = "auto") -> Result:
    choice = choose(environment, wanted)
    if wanted == "gpu" and not choice.card:
        return Result("fail", "gpu", f"No GPU can be used: {choice.message}")
    if choice.needs_compiling:
        say(f"{choice.message}. Ctrl-C stops the check.")
    return judge(train(environment, choice), choice)


def describe(environment: Checkable, result: Result) -> str:
    if result.status == "ok":
        return result.message + "."
    doctor = host.quote("cntk-env", "doctor", "-p", environment.prefix)
    return f"{result.message.rstrip('.')}.\nFind the cause with: {doctor}"
