"""Tries each third-party import of a project in its new environment, and says what to do."""

import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from cntk_env.environments.base import Environment
from cntk_env.modernizing.project import Project
from cntk_env.projects import folder
from cntk_env.projects.imports import Code, Import
from cntk_env.projects.well_known import package_of
from cntk_env.system import files, host
from cntk_env.system.progress import step

LIMIT = 300
VARIABLES = {"MPLBACKEND": "Agg", "ORT_DISABLE_TELEMETRY": "1", "PYTHONPATH": ""}


@dataclass
class Trial:
    working: list[str] = field(default_factory=list)  # packages, by their import
    failures: list[str] = field(default_factory=list)


def _advice(environment: Environment, failed: Import, failure: str) -> str:
    pip = host.quote("cntk-env", "run", "-p", environment.prefix, "--", "pip", "install")
    package = package_of(failed.root)
    if failed.root == "cntk":
        return "change the script"
    if re.search(rf"No module named '?{re.escape(failed.root)}'?$", failure):
        if package:
            return f"install it: {pip} {package}"
        return f"we do not guess which package that is. If you know, run: {pip} NAME"
    if re.search(r"\.so[.\d]*: cannot open shared", failure):
        return "install that library with your system's package manager"
    return f"try an earlier --as-of DATE, or another version: {pip} {package or 'NAME'}==VERSION"


def _try_package(environment: Environment, code: Code, root: str) -> Trial:
    """It runs in an empty folder, so that none of the project's own modules is imported."""
    listed = sorted(each for each in code.needed | code.optional if each.root == root)
    job = {"imports": [[x.module, x.name] for x in listed]}
    with tempfile.TemporaryDirectory() as empty:
        files.write_json(Path(empty, "job.json"), job)
        command = environment.command("try_imports.py", "job.json")
        outcome = environment.run_inside(command, LIMIT, VARIABLES, empty)
    answers = {x["number"]: x["failure"] for x in outcome.reports if "number" in x}
    failed = {x: answers.get(n, f"Python {outcome.failure}") for n, x in enumerate(listed)}
    causes = {why: each for each, why in reversed(failed.items()) if why and each in code.needed}
    trial = Trial(working=[root] * (not causes and not all(failed.values())))
    for why, each in reversed(causes.items()):
        trial.failures.append(f"`{each}` fails with {why}; {_advice(environment, each, why)}")
    return trial


def of_the_betas(root: Path) -> list[str]:
    """Says so if the project's code needs to be modernized."""
    changed = Project(root, folder.own_sources(root)[0]).modernize().changed
    command = host.quote("cntk-env", "modernize", root, "--write")
    names = [
        f"{each.path.relative_to(root)}{' and others' * (len(changed) > 1)}" for each in changed
    ]
    return [f"there is code for a beta of CNTK 2.0 in {name}; run: {command}" for name in names[:1]]


def run(environment: Environment, code: Code) -> Trial:
    with step("Trying the project's imports"), ThreadPoolExecutor(host.processors()) as pool:
        trials = list(pool.map(partial(_try_package, environment, code), sorted(code.roots)))
    return Trial(
        [name for trial in trials for name in trial.working],
        [text for trial in trials for text in trial.failures],
    )
