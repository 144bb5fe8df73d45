"""Proves a file: it and CNTK must agree, on numbers that a constant would not give."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert import comparison, runs, watched
from cntk_env.models.convert.comparison import Answers, Measure
from cntk_env.models.convert.given_batches import GIVEN
from cntk_env.models.convert.random_batches import USUAL
from cntk_env.models.convert.target import Target
from cntk_env.models.convert.trials import ADVICE, Judge, Trial
from cntk_env.models.reference import Reference

TOLERANCE, TOLERANCE_OF_HALVES = 1e-4, 1e-2
SHAKING = 0.05  # as a part of the tolerance
# A shut gate lets through 0 in one library and 1e-12 in another. So a value counts as at least this
# part of its size on the usual inputs, and an inner one as at least this much.
LEAST_SCALE = 0.01
PROBABILITIES = ("Sigmoid", "StableSigmoid", "Softmax")


class Proof:
    """The model is the name under which CNTK finds an equal network."""

    def __init__(
        self, translation: Target, path: Path, reference: Reference, model: str, tolerance: float
    ) -> None:
        self.network, self.interface = translation.network, translation.interface
        self.translation, self.reference = translation, reference
        self.trials: list[Trial] = []  # those that it has passed
        self.tolerance, self.notes = tolerance, list[str]()
        self.outputs, self.inner = [*self.interface.outputs], watched.inner_values(translation)
        self.should_vary = watched.outputs_that_should_vary(translation)
        self.judge = Judge(reference, model, self.interface, self.inner + self.outputs, self.notes)
        self.files = {path: self.outputs}  # with the values that each gives
        if self.inner:
            translation.write_inner(self._own_file("inner"), self.inner)
            self.files[self._own_file("inner")] = self.inner

    def _own_file(self, name: str) -> Path:
        return self.reference.folder / (name + self.translation.SUFFIX)

    def _views(self, uid: str) -> list[comparison.View]:
        maker = self.network.maker(self.network.resolve(uid))
        is_probability = uid in self.outputs and maker and maker.op in PROBABILITIES
        return [comparison.as_it_is, *([comparison.logarithm] if is_probability else [])]

    def _measures(
        self, uid: str, trials: list[Trial], found: list[runs.Run], shaken: list[runs.Run]
    ) -> dict[str, list[Measure]]:
        """Gives one for each view, by the kind of batch."""
        by_kind = defaultdict(list)
        for trial, ours, other in zip(trials, found, shaken, strict=True):
            is_padded = bool(trial.batch.lengths and self.interface.time_of(uid))
            right = comparison.fitted(trial.right[uid], ours[uid], is_padded)
            answers = Answers(ours[uid].astype("float64"), right, other[uid], trial.batch.layout)
            by_kind[trial.batch.kind].append(answers)
        usual = comparison.largest_of(each.right for each in by_kind.get(USUAL, ()))
        least = LEAST_SCALE * (usual if uid in self.outputs else max(usual, 1))
        has_batch = bool(self.interface.facts[uid]["axes"])
        return {
            kind: [
                comparison.measure(every, view, self.tolerance, least, has_batch)
                for view in self._views(uid)
            ]
            for kind, every in by_kind.items()
        }

    def _compare(self, trials: list[Trial]) -> dict[str, dict[str, list[Measure]]]:
        """Gives the measures of each value, if they all agree."""
        batches = [trial.batch for trial in trials]
        found: list[runs.Run] = [{} for _ in trials]
        for path, uids in self.files.items():
            for run, more in zip(found, self.translation.run(path, uids, batches), strict=True):
                run.update(more)
        measured = {uid: self._measures(uid, trials, found, found) for uid in self.judge.uids}
        if _disagreements(measured):  # only then is it worth asking what rounding can explain
            path, amount = self._own_file("shaken"), self.tolerance * SHAKING
            shaken = self.translation.run_shaken(path, self.judge.uids, batches, amount)
            measured = {uid: self._measures(uid, trials, found, shaken) for uid in self.judge.uids}
        if wrong := _disagreements(measured):
            raise CntkEnvError(self._refusal(wrong))
        return measured

    def _refusal(self, wrong: dict[str, tuple[str, Measure]]) -> str:
        uid = next((uid for uid in self.outputs if uid in wrong), next(iter(wrong)))
        kind, measure = wrong[uid]
        what = (
            f"the output {self.interface.outputs[uid]['name']}"
            if uid in self.outputs
            else "an inner node"
        )
        first = next(x for x in self.network.layers if wrong.keys() & self.network.outputs_of(x))
        return (
            f"nothing was written: on {kind} inputs, {what} differs from CNTK's by "
            f"{measure.difference:.1e}, where --tolerance {self.tolerance:g} allows "
            f"{measure.allowed:.1e}. The first node that differs is {first}"
        )

    def _constant_outputs(self, measured: dict[str, dict[str, list[Measure]]]) -> list[str]:
        """Gives those of the outputs that should follow the inputs, and were not seen to."""
        return [
            uid
            for uid in self.should_vary
            if not any(each.is_telling for views in measured[uid].values() for each in views)
        ]

    def _require_numbers(self, trials: list[Trial]) -> None:
        for uid, shown in self.interface.outputs.items():
            if all(x.right[uid].size and numpy.isnan(x.right[uid]).all() for x in trials):
                raise CntkEnvError(
                    f"CNTK gives only NaN for {shown['name']}, so nothing can be proved. {ADVICE}"
                )

    def run(self, sample: Path | None) -> dict[str, Any]:
        trials = (
            self.judge.given_trials(sample) if sample else self.judge.random_trials(self.network)
        )
        self._require_numbers(trials)
        measured = self._compare(trials)
        if sample and self._constant_outputs(measured):  # as with a sample of one item
            self.notes.append("The sample shows too little, so random inputs were compared too.")
            with suppress(CntkEnvError):  # CNTK takes none, which is why there is a sample
                trials += self.judge.random_trials(self.network)
            measured = self._compare(trials)
        if constant := self._constant_outputs(measured):
            names = ", ".join(self.interface.outputs[uid]["name"] for uid in constant)
            message = (
                f"CNTK gave nearly the same {names} for all inputs, so the proof could not tell "
                "the model from a constant. With --sample, give several inputs of the kind that "
                "it was trained on"
            )
            if constant == self.should_vary:
                raise CntkEnvError(f"nothing was written: {message}")
            self.notes.append(message + ".")
        self.trials = trials
        kinds = {trial.batch.kind for trial in trials}
        plain = kinds & {USUAL, GIVEN} or kinds  # larger inputs have larger differences
        return {
            "max_difference": max(
                measured[x][kind][0].difference for x in self.outputs for kind in plain
            ),
            "comparisons": len(trials),
            "inner_nodes": len(self.inner),
        }


def _disagreements(measured: dict[str, dict[str, list[Measure]]]) -> dict[str, tuple[str, Measure]]:
    """Gives the values that differ, each with a kind of batch on which it does."""
    found: dict[str, tuple[str, Measure]] = {}
    for uid, by_kind in measured.items():
        for kind, views in by_kind.items():
            for each in (each for each in views if not each.agrees):
                found.setdefault(uid, (kind, each))
    return found
