"""Judges a run of CNTK's own tests against known_failures.yaml."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cntk_env import catalog
from cntk_env.check import Checkable
from cntk_env.check.suite import Case

FILE = Path(__file__).with_name("known_failures.yaml")


def _entries(environment: Checkable) -> dict[str, Any]:
    """Maps the name of each test that is to fail here to its entry."""
    return {
        f"{entry['file']}::{test}": entry
        for entry in catalog.read_yaml(FILE)
        if environment.release in entry.get("releases", [environment.release])
        and environment.python_version not in entry.get("except_pythons", [])
        for test in entry["tests"]
    }


@dataclass(frozen=True)
class Summary:
    counts: Counter[str]
    known: dict[str, str]  # with the cause of each
    unexpected_failures: dict[str, str]  # with the end of each one's traceback
    unexpected_passes: list[str]
    device: str = "cpu"

    @property
    def is_ok(self) -> bool:
        return not self.unexpected_failures and not self.unexpected_passes

    def as_json(self) -> dict[str, Any]:
        return {
            "schema": 1,
            "status": "ok" if self.is_ok else "fail",
            "device": self.device,
            **{outcome: self.counts[outcome] for outcome in ("passed", "skipped", "failed")},
            "known_failures": self.known,
            "unexpected_failures": self.unexpected_failures,
            "unexpected_passes": self.unexpected_passes,
        }

    def __str__(self) -> str:
        lines = [f"FAILED {name}\n    {why}" for name, why in self.unexpected_failures.items()]
        lines += [f"PASSED, though listed as a failure: {name}" for name in self.unexpected_passes]
        lines += [f"Known, {n} test(s): {why}" for why, n in Counter(self.known.values()).items()]
        totals = ", ".join(f"{self.counts[o]} {o}" for o in ("passed", "skipped", "failed"))
        unexpected = len(self.unexpected_failures) + len(self.unexpected_passes)
        return "\n".join([*lines, f"{totals}; {unexpected} unexpected"])


def _last_error(detail: str) -> str:
    lines = detail.split("[CALL STACK]")[0].strip().splitlines() or [""]
    errors = [line for line in lines if re.match(r"(E\s+)?[\w.]+(Error|Exception)\b", line)]
    return (errors or lines)[-1].strip()[:300]


def judge(environment: Checkable, cases: list[Case], device: str = "cpu") -> Summary:
    entries = _entries(environment)
    known, failures, passes = {}, {}, []
    for case in cases:
        entry = entries.get(case.name) or entries.get(case.name.partition("[")[0])
        if case.outcome == "failed":
            # A listed test that fails in another way is news.
            if entry and entry["error"] in case.detail:
                known[case.name] = entry["cause"]
            else:
                failures[case.name] = _last_error(case.detail)
        elif case.outcome == "passed" and entry and not entry.get("sometimes"):
            passes.append(case.name)
    return Summary(Counter(case.outcome for case in cases), known, failures, passes, device)
