"""Finds the batches that CNTK takes, and keeps its answers for them."""

from dataclasses import dataclass
from pathlib import Path

import numpy

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert import runs
from cntk_env.models.convert.batch import Batch
from cntk_env.models.convert.given_batches import given_batches
from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.random_batches import LEAST_SIZES, PLANS, USUAL, Plan, RandomBatches
from cntk_env.models.network import Network
from cntk_env.models.reference import Reference

ADVICE = "If the model needs certain inputs, give some with --sample"


@dataclass(frozen=True)
class Trial:
    batch: Batch
    right: runs.Run


def _has_overflowed(run: runs.Run) -> bool:
    """No two libraries go on alike from there. Even a float64 network has steps in float32."""
    return not all((abs(array) <= numpy.finfo("float32").max).all() for array in run.values())


@dataclass(frozen=True)
class Judge:
    """CNTK, with a model, and the values that it is asked for."""

    reference: Reference
    model: str
    interface: Interface
    uids: list[str]
    notes: list[str]  # for the user; it adds what has not been tried

    def run(self, batches: list[Batch]) -> list[runs.Run | str]:
        fed = [batch.for_cntk(self.interface) for batch in batches]
        return runs.in_cntk(self.reference, self.model, self.uids, fed)

    def given_trials(self, sample: Path) -> list[Trial]:
        batches = given_batches(sample, self.interface)
        answers = [*zip(batches, self.run(batches), strict=True)]
        trials = [Trial(batch, run) for batch, run in answers if not isinstance(run, str)]
        refusals = [(batch, run) for batch, run in answers if isinstance(run, str)]
        if not trials:
            raise CntkEnvError(
                f"CNTK itself cannot evaluate the model on {sample}, "
                f"so nothing can be proved: {refusals[0][1]}"
            )
        self.notes.extend(
            f"CNTK itself refused a batch of {batch.count} from the sample, "
            f"which is thus not proved: {reason}"
            for batch, reason in refusals[:1]
        )
        return trials

    def random_trials(self, network: Network) -> list[Trial]:
        drawer, trials, waiting = RandomBatches(network, self.interface), [], PLANS
        reasons: dict[Plan, str] = {}
        for least in LEAST_SIZES:
            batches = [drawer.batch(plan, least) for plan in waiting]
            for plan, batch, run in zip(waiting, batches, self.run(batches), strict=True):
                if isinstance(run, str):
                    reasons.setdefault(plan, run)
                    continue
                reasons.pop(plan, None)
                if plan.kind == USUAL or not _has_overflowed(run):
                    trials.append(Trial(batch, run))
            waiting = [plan for plan in PLANS if plan in reasons]
            if not (untried := [plan for plan in waiting if plan.kind == USUAL]):
                return trials
        if not any(trial.batch.count > 1 for trial in trials):
            raise CntkEnvError(
                f"CNTK itself cannot evaluate the model on {untried[0]}, so too little can be "
                f"proved: {reasons[untried[0]]}\n{ADVICE}"
            )
        self.notes.extend(
            f"CNTK itself refused {plan}, which is thus not proved: {reasons[plan]}"
            for plan in untried
        )
        return trials
