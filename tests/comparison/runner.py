"""Starts the two workers, and hands what they see to the judge."""

import json
import pickle
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import drawing
import torch
from support import PROGRAMS, ROOT, SYSTEM_PATH

from comparison import judge, surroundings
from comparison.likeness import is_error, restored

SWEEPS_FOR_A_WORKER = 25


@dataclass(frozen=True)
class Side:
    """An environment, and the variables with which its Python imports the CNTK that is meant."""

    prefix: Path
    variables: dict = field(default_factory=dict)
    wine: object = None  # if the environment is for Windows

    def start(self, variables, **streams):
        program = PROGRAMS / "comparison/worker.py"
        command = [self.prefix / "bin/python", "-B", program]
        if self.wine:
            # Under wine, Python does not start with a file for its errors.
            command = ["bash", "-c", 'exec "$@" 2> >(cat >&2)', "-", *self.wine.COMMAND]
            command += [self.prefix / "python.exe", "-B", self.wine.path(program)]
            variables = self.wine.variables | variables
        env = {key: str(value) for key, value in (variables | self.variables).items()}
        return subprocess.Popen(command, env=env, **streams)


@dataclass
class Report:
    failures: dict = field(default_factory=dict)  # by the surroundings, the case and the seed
    runs: Counter = field(default_factory=Counter)  # by the case
    errors: Counter = field(default_factory=Counter)  # the runs that were errors, rightly or not
    rows: set = field(default_factory=set)
    takeovers: set = field(default_factory=set)  # in Python, when tracing
    entered: set = field(default_factory=set)

    def __str__(self):
        return "\n".join(f"{key}: {why}" for key, why in self.failures.items())


def require_clean(report):
    assert not report.failures, str(report)
    for name, count in report.runs.items():  # a case that only raises would compare next to nothing
        assert count < 10 or report.errors[name] < count / 2, name
    rows = (ROOT / "docs/differences.md").read_text().splitlines()
    counts = {words: sum(words in row for row in rows) for words in report.rows}
    assert {words: count for words, count in counts.items() if count != 1} == {}


def draws(kinds, sweep, system=drawing.LINUX):
    """Each case of those kinds, by its share. Each sweep has seeds of its own."""
    chosen = {name: case for name, case in drawing.CASES.items() if case.kind in kinds}
    chosen = {name: case for name, case in chosen.items() if case.system in (None, system)}
    return [(name, sweep * 100 + n) for name, case in chosen.items() for n in range(case.share)]


@contextmanager
def _worker(side, variables, job):
    job = job | {"pytorch": torch.__path__[0], "pytorch_python": sys.version_info[:2]}
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        # With no waiting, more threads than processors are no slower than fewer.
        plain = {"PATH": SYSTEM_PATH, "HOME": folder, "TMPDIR": folder, "KMP_BLOCKTIME": "0"}
        plain["OPENBLAS_NUM_THREADS"] = "1"
        pipe = subprocess.PIPE
        process = side.start(plain | variables, stdin=pipe, stdout=pipe, stderr=log)
        try:
            with process.stdin:
                process.stdin.write(json.dumps(job).encode())
            yield process, log
        finally:
            process.kill()
            process.wait()


def _observations(side, variables, chosen, **job):
    """First it only starts a worker. Then it gives what was seen in each draw."""
    done = -1
    while done < len(chosen):
        with _worker(side, variables, job | {"draws": chosen[max(done, 0) :]}) as (process, log):
            if done < 0:
                done = 0
                yield None
            while done < len(chosen) and process.returncode is None:
                done += 1
                try:
                    yield restored(pickle.load(process.stdout))
                    if side.wine and drawing.CASES[chosen[done - 1][0]].kind == "program":
                        break  # it may have changed its process
                except (EOFError, pickle.UnpicklingError):  # it may die while it writes
                    crash = {"crash": process.wait()}
                    log.seek(0)
                    yield [{"seen": crash, "notes": log.read()[-3000:].decode(errors="replace")}]


def compare(
    ours, wheel, release, chosen, around=surroundings.PLAIN, report=None, stops_at_a_failure=False
):
    report = report or Report()
    torch.set_num_threads(1)
    of_the_wheel = {"release": release, "is_wheel": True, "around": "", "is_asked_again": False}
    of_ours = {"release": release, "is_wheel": False, "around": around.around}
    with (
        closing(
            _observations(wheel, surroundings.OF_THE_WHEEL, chosen, **of_the_wheel)
        ) as from_wheel,
        closing(_observations(ours, around.environment, chosen, **of_ours)) as from_ours,
    ):
        next(from_wheel), next(from_ours)
        for (name, seed), (wheels,), observations in zip(
            chosen, from_wheel, from_ours, strict=False
        ):
            report.runs[name] += 1
            report.errors[name] += is_error(observations[0]["seen"])
            for observation in observations:
                report.rows.update(observation.get("rows", []))
                report.takeovers.update(observation.get("takeovers", []))
                report.entered.update(observation.get("entered", []))
                why = judge.verdict(name, seed, release, observation, wheels)
                if why and wheels["seen"] is None and is_error(observation["seen"]):
                    again = of_the_wheel | {"is_asked_again": True}
                    *_, (wheels,) = _observations(
                        wheel, surroundings.OF_THE_WHEEL, [(name, seed)], **again
                    )
                    why = judge.verdict(name, seed, release, observation, wheels)
                if why:
                    report.failures[around.name, name, seed] = why
            if stops_at_a_failure and report.failures:
                break
    return report


def half_of(sweep):
    """The halves take turns: from one surroundings to the next, and from round to round."""
    start = (sweep + sweep // len(surroundings.ALL)) % 2
    return draws(["operation", "training"], sweep)[start::2]


def in_all_surroundings(ours, wheel, release, sweeps, stops_at_a_failure=False):
    """Each sweep of the operations and trainings has the next of the surroundings."""
    report = Report()
    for number, around in enumerate(surroundings.ALL):
        own = [sweep for sweep in sweeps if sweep % len(surroundings.ALL) == number]
        for start in range(0, len(own), SWEEPS_FOR_A_WORKER):
            some = own[start : start + SWEEPS_FOR_A_WORKER]
            chosen = [draw for sweep in some for draw in half_of(sweep)]
            compare(ours, wheel, release, chosen, around, report, stops_at_a_failure)
            if stops_at_a_failure and report.failures:
                return report
    return report
