"""Picks the device, has the environment train FeedForwardNet on it, and judges the result."""

import math
from collections import defaultdict
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from cntk_env import catalog
from cntk_env.check import Checkable
from cntk_env.gpu import driver, verdict
from cntk_env.gpu.kernels import Kernels
from cntk_env.gpu.verdict import Verdict
from cntk_env.system import host, process
from cntk_env.system.progress import say

MAX_ERROR_RATE = 0.15  # the clouds overlap, so about 0.07 is the best there is; guessing gives 0.5
MAX_DIFFERENCE = 1e-3  # relative; cuDNN sums in another order
SWITCH = "Switch with:"
LIMIT, THOROUGH_LIMIT, COMPILING_LIMIT = 120, 600, 2 * 3600


@dataclass(frozen=True)
class Result:
    status: str  # "ok" or "fail"
    device: str
    message: str
    error_rate: float | None = None
    seconds: float | None = None
    differences: dict[str, float | None] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)  # the work that there was no time to compare

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Result":
        return cls(**{f.name: saved[f.name] for f in fields(cls) if f.name in saved})

    def as_json(self) -> dict[str, Any]:
        return {"schema": 1} | asdict(self)


def kernels_of(environment: Checkable) -> Kernels:
    return Kernels(environment.library_folders[0], environment.cuda)


def switch_command(environment: Checkable, cuda: str) -> str:
    version = cuda.removesuffix(".0")
    if not environment.installed_at:  # it is not ours
        return f"cntk-env create --cuda {version}"
    return host.quote("cntk-env", "cuda", version, "-p", environment.prefix)


def choose(environment: Checkable, wanted: str, found: driver.Driver | None = None) -> Verdict:
    """Says which card a plain script trains on, or why none.

    Unless the driver's answers are given, it asks for them, and compiles CNTK for the cards.
    """
    if wanted == "cpu":
        return Verdict("asked", "")
    if environment.device == "cpu":
        return Verdict("cpu-build", "this is the CPU build of CNTK")
    release = catalog.nearest_release(environment.release, environment.cuda)
    if not found:
        found = driver.probe()
        if not verdict.judge_driver(found, release):
            kernels_of(environment).ensure(found.capabilities)
    choice = verdict.judge(found, release)
    if choice.card and len(found.cards) > 1:  # CNTK takes the largest that is free, fit or not
        asked = environment.run_inside(environment.command("default_card.py"), LIMIT, {})
        for card in (c for c in found.cards for r in asked.reports if c.index == r["card"]):
            judged = verdict.judge_card(card, release)
            choice = replace(judged, card=card, better_cuda=choice.better_cuda)
    if choice.better_cuda and choice.cause != "native":
        fix = switch_command(environment, choice.better_cuda)
        return replace(choice, message=f"{choice.message}. {SWITCH} {fix}", fix=fix)
    return choice


def visibility(choice: Verdict) -> dict[str, str]:
    """CNTK asks the driver for its cards even to use the CPU, and the driver may be the trouble."""
    return {} if choice.card else {"CUDA_VISIBLE_DEVICES": host.NO_CARDS}


def train(
    environment: Checkable, choice: Verdict, patient: bool = True, seconds: float = 0
) -> process.Outcome:
    """On a GPU, it goes on to compare other work with the CPU until that many seconds are up."""
    limit = THOROUGH_LIMIT if seconds else LIMIT
    limit = COMPILING_LIMIT if choice.needs_compiling and patient else limit
    command = environment.command(
        "feedforward.py", "default" if choice.card else "cpu", str(seconds)
    )
    return environment.run_inside(command, limit, visibility(choice))


def _faults(report: Any, where: str, reference: str) -> list[str]:
    """Says what is wrong with the results, one sentence for each kind of fault."""
    allowed, faults = report.get("allowed", {}), defaultdict(list)
    for name, off in sorted(report["differences"].items()):
        if math.isnan(off):
            faults[f"The results of {{}} {where} are NaN, and differ from {reference}"].append(name)
        elif off > allowed.get(name, MAX_DIFFERENCE):
            faults[f"The results of {{}} {where} differ from {reference}"].append(name)
    for name, error in sorted(report.get("errors", {}).items()):
        faults[f"Computing {{}} {where} failed: {error}"].append(name)
    return [text.replace("{}", " and ".join(names), 1) for text, names in faults.items()]


def judge(outcome: process.Outcome, choice: Verdict) -> Result:
    device = "gpu" if choice.card else "cpu"
    where = f"on the GPU, {choice.card.name}" if choice.card else "on the CPU"
    report = outcome.reports[-1] if outcome.reports else {}
    if outcome.status != 0 or "error_rate" not in report:
        work = f"Computing {report['working_on']}" if "working_on" in report else None
        return Result(
            "fail", device, f"{work or 'Training FeedForwardNet'} {where} {outcome.failure}"
        )

    error_rate, left_out = report["error_rate"], report.get("left_out", [])
    status = "fail"
    if report["device"] != device:
        message = f"FeedForwardNet was to train {where}, but ran on the {report['device'].upper()}"
        message += ", as a plain script would. CUDA does not start, or another job has the card"
    elif not error_rate <= MAX_ERROR_RATE:  # written so that NaN fails
        message = f"FeedForwardNet did not learn {where}: its error is {error_rate:.3f}"
    elif faults := _faults(report, where, "the CPU's" if choice.card else "numpy's"):
        message = ". ".join(faults)
    else:
        status, message = "ok", f"FeedForwardNet trained {where}, to an error of {error_rate:.3f}"
        if "left_out" in report:
            message += f". {len(report['differences'])} other kinds of work give the CPU's results"
        if left_out:
            message += f"; `cntk-env check --thorough` compares {len(left_out)} more"
        if not choice.card and choice.cause not in ("asked", "cpu-build"):
            message += f". No GPU is in use: {choice.message}"
    differences = {name: _finite(off) for name, off in report["differences"].items()}
    measured = _finite(error_rate), round(report["seconds"], 2), differences, left_out
    return Result(status, report["device"], message, *measured)


def _finite(value: float) -> float | None:
    """JSON has no NaN."""
    return value if math.isfinite(value) else None


def is_bridged(environment: Checkable) -> bool:
    """The bridge has run only in simulation, so a card that needs it gets the whole check."""
    return catalog.nearest_release(environment.release, environment.cuda).is_bridged


def run(
    environment: Checkable, wanted: str = "auto", thorough: bool = False, is_new: bool = False
) -> Result:
    """`is_new` says that the environment's packages have just been installed."""
    choice = choose(environment, wanted)
    if (wanted == "gpu" or thorough) and not choice.card:
        return Result("fail", "gpu", f"No GPU can be used: {choice.message}")
    if choice.needs_compiling:
        say(f"{choice.message}\nCtrl-C stops the check.")
    if choice.card and is_new and is_bridged(environment):
        say(f"Comparing each kind of work on the {choice.card.name} with the CPU ...")
        thorough = True
    return judge(train(environment, choice, seconds=math.inf if thorough else 0), choice)


def describe(environment: Checkable, result: Result) -> str:
    if SWITCH in result.message:  # it ends in a command, and the cause is known
        return result.message
    if result.status == "ok":
        return result.message + "."
    doctor = host.quote("cntk-env", "doctor", "-p", environment.prefix)
    return f"{result.message.rstrip('.')}.\nFind the cause with: {doctor}"
