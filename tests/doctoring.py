"""Asking the doctor, and following its advice."""

import json
import os

from support import TOOL, run


class Report:
    def __init__(self, result):
        assert "Traceback" not in result.stderr, result.stderr
        self.status = result.returncode
        self.checks = {check["id"]: check for check in json.loads(result.stdout)["checks"]}
        self.problems = {
            name: check["status"]
            for name, check in self.checks.items()
            if check["status"] not in ("ok", "skip")
        }

    def __getitem__(self, name):
        return self.checks[name]["message"]

    def __repr__(self):
        return "\n".join(f"{c['status']} {c['id']} {c['message']}" for c in self.checks.values())


def ask(prefix, variables=None, before=(), after=":"):
    """`after` is what the user has pasted into the shell first."""
    lines = f'{{ {after}\n}} >&2 && exec "$0" doctor --json -p "$1"'
    env = {**os.environ, **(variables or {})}
    tool = prefix / "bin/cntk-env" if "PYTHONHOME" in env else TOOL  # which only it survives
    return Report(
        run(*before, "bash", "-c", lines, tool, prefix, env=env, status=None, input="y\n")
    )


def cured(prefix, name, status, *words, variables=None):
    """The doctor finds this one problem and no other, and the command that it gives ends it."""
    report = ask(prefix, variables)
    assert report.problems == {name: status}, report
    assert report.status == (1 if status == "fail" else 0)
    for word in words:
        assert str(word) in report[name]
    again = ask(prefix, variables, after=report.checks[name]["fix"])
    assert again.problems == {}, again
    assert again.checks["cntk.training"]["status"] == "ok"
