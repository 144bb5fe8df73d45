"""Runs CNTK and onnxruntime on the same batches, and compares what they give."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import onnxruntime

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert.samples import Batch
from cntk_env.models.reference import Reference

TOLERANCE, TOLERANCE_OF_HALVES = 1e-4, 1e-2
ROUNDING = 0.05  # an output is allowed the difference of one that is at least this large


@dataclass(frozen=True)
class Trial:
    batch: Batch
    right: list[Any]  # CNTK's outputs


def ask_cntk(reference: Reference, model: str, rounds: Iterable[list[Batch]]) -> list[Trial]:
    """A batch that CNTK refuses proves nothing. Rounds are tried until two have been taken."""
    trials: list[Trial] = []
    refusals: list[str] = []
    for batches in rounds:
        names = [f"batch{number}" for number in range(len(batches))]
        for name, batch in zip(names, batches, strict=True):
            numpy.savez(reference.folder / f"{name}.in.npz", **batch)
        errors = reference.ask("evaluate", model, *names)["errors"]
        refusals += errors.values()
        for name, batch in zip(names, batches, strict=True):
            if name not in errors:
                with numpy.load(reference.folder / f"{name}.out.npz") as archive:
                    trials.append(Trial(batch, [archive[f"arr_{n}"] for n in range(len(archive))]))
        if len(trials) > 1 or not errors:
            break
    if not trials:
        raise CntkEnvError(
            f"CNTK itself cannot evaluate the model, so nothing can be proved: {refusals[0]}\n"
            "If it needs certain inputs, give some with --sample"
        )
    return trials


def run_onnx(path: Path, trials: list[Trial], names: dict[str, str]) -> list[list[Any]]:
    """The names are those of the inputs in ONNX, by uid."""
    onnxruntime.set_default_logger_severity(4)
    try:
        session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
        return [session.run(None, {names[k]: v for k, v in each.batch.items()}) for each in trials]
    except Exception as error:  # its errors have no closer common class
        raise CntkEnvError(f"onnxruntime cannot run the converted model: {error}") from None


def _difference(found: Any, right: Any) -> float:
    """CNTK adds and drops axes of size 1 in what it returns. NaN is equal only to NaN."""
    if numpy.squeeze(found).shape != numpy.squeeze(right).shape:
        return math.inf
    found, right = (numpy.ravel(each).astype("float64") for each in (found, right))
    differ = (found != right) & ~(numpy.isnan(found) & numpy.isnan(right))
    return float(
        numpy.nan_to_num(abs(found[differ] - right[differ]), nan=math.inf, posinf=math.inf).max(
            initial=0
        )
    )


def differences(trials: list[Trial], found: list[list[Any]]) -> list[tuple[float, float]]:
    """Gives each output's largest difference, as it is and as a part of its largest value."""
    measured = []
    for number in range(len(trials[0].right)):
        rights = [trial.right[number] for trial in trials]
        worst = max(
            _difference(each[number], right) for each, right in zip(found, rights, strict=True)
        )
        largest = max(float(abs(right[numpy.isfinite(right)]).max(initial=0)) for right in rights)
        measured.append((worst, worst / max(largest, ROUNDING)))
    return measured


def require_numbers(trials: list[Trial]) -> None:
    for outputs in zip(*(trial.right for trial in trials), strict=True):
        if all(each.size and numpy.isnan(each).all() for each in outputs):
            raise CntkEnvError(
                "CNTK gives only NaN for an output, so nothing can be proved. "
                "If the model needs certain inputs, give some with --sample"
            )
