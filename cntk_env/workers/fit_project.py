"""fit_project.py JOB.json: finds which of a project's conda pins can stand beside our stack.

A pin that cannot becomes a lower bound, and is left out if that does not help. A package with no
pin gets its version of the project's day. The answer replaces the job.
"""

import json
import re
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import conda_forge
from rattler.exceptions import InvalidMatchSpecError, SolverError

NUMERIC = ("numpy", "scipy")
TRIES = 6  # releases after the day, before the newest is taken


class Fitting:
    def __init__(self, solver: conda_forge.Solver, stack: list[str], pins: dict[str, str]) -> None:
        self.solver, self.stack, self.pins = solver, stack, pins
        exact = ((name, re.fullmatch(r"=*(\d[\w.]*?)\.?\*?", pin)) for name, pin in pins.items())
        self.floors = {name: f">={found[1]}" for name, found in exact if found}

    def _solve(self, changes: dict[str, str]) -> dict[str, Any]:
        specs = [f"{name} {version}".strip() for name, version in (self.pins | changes).items()]
        return {record.name.normalized: record for record in self.solver.solve(self.stack + specs)}

    def _allows(self, changes: dict[str, str]) -> bool:
        try:
            return bool(self._solve(changes))
        except (InvalidMatchSpecError, SolverError):
            return False

    def leave_out_the_hopeless(self) -> None:
        if self._allows(self.floors):
            return
        wanted, self.pins, floors = self.pins, {}, self.floors
        for name, pin in wanted.items():
            self.floors = {x: floor for x, floor in floors.items() if x in self.pins}
            if self._allows(self.floors | {name: floors.get(name, pin)}):
                self.pins[name] = pin
        self.floors = {x: floor for x, floor in floors.items() if x in self.pins}

    def hold_to(self, day: datetime, solution: dict[str, Any], raised: list[str]) -> dict[str, Any]:
        """Takes each package without a pin back to that day, or as near to it as fits."""
        settled = {name: f"=={solution[name].version}" for name in raised}
        for name in (name for name, pin in self.pins.items() if not pin):
            builds = self.solver.builds_of(name)
            early = [x.version for x in builds if not x.timestamp or x.timestamp <= day]
            later = sorted({str(x.version): x.version for x in builds}.values())
            later = [x for x in later if x >= max(early, default=x)]
            for version in later[:TRIES]:
                if self._allows(settled | {name: f"<={version}"}):
                    settled[name] = f"<={version}"
                    break
        return self._solve(settled)

    def run(self, tested: dict[str, str]) -> tuple[dict[str, Any], list[str]]:
        """Returns the solution, and the names whose pins were raised."""
        if self._allows({}):
            return self._solve({}), []
        raised = dict(self.floors)
        self._solve(raised)  # if this fails, nothing can be done
        for name in self.floors:
            others = {other: floor for other, floor in raised.items() if other != name}
            raised = others if self._allows(others) else raised
        # An old package seldom says that it cannot use a new one. They do run on a later numpy.
        for name, record in self._solve(raised).items():
            needed = {spec.split()[0] for spec in record.depends} - {*NUMERIC}
            if name in self.floors and raised.keys() & needed:
                raised[name] = self.floors[name]
        # Nor does a new one always say that it needs a new Python.
        pythons_day = self._solve(raised)["python"].timestamp or datetime.now(timezone.utc)
        for name in sorted(raised, key=lambda name: name not in tested):
            builds = self.solver.builds_of(name)
            known = [x.version for x in builds if not x.timestamp or x.timestamp <= pythons_day]
            if newest := tested.get(name) or max(known, default=None):
                preferred = raised | {name: f"{raised[name]},<={newest}"}
                raised = preferred if self._allows(preferred) else raised
        return self._solve(raised), [*raised]


def fit(job_file: Path) -> None:
    job = json.loads(job_file.read_bytes())
    conda_forge.keep_only_the_way_to_conda_forge(job_file.parent)
    solver = conda_forge.Solver(Path(job["channel"]))
    supplied = {x.name.normalized: str(x.version) for x in solver.solve(job["stack"])}
    wanted = {
        name: pin for name, pin in job["pins"].items() if name not in supplied or name in NUMERIC
    }
    pins = {name: pin for name, pin in wanted.items() if solver.builds_of(name)}
    fitting = Fitting(solver, job["stack"], pins)
    fitting.leave_out_the_hopeless()
    solution, raised = fitting.run(job["tested"])
    day = datetime.fromisoformat(job["day"]).replace(tzinfo=timezone.utc)
    solution = fitting.hold_to(day, solution, raised)
    versions = {name: str(solution[name].version) for name in fitting.pins}
    answer = {"supplied": supplied, "raised": raised, "versions": versions}
    job_file.write_text(json.dumps(answer))


if __name__ == "__main__":
    conda_forge.run_and_exit(fit)
