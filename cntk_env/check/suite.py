"""Runs the tests that Microsoft ships inside CNTK, each file in a process of its own."""

import json
import tempfile
import zipfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from cntk_env import activation, catalog, files, machine, process, toolchain
from cntk_env.channel import sources
from cntk_env.channel.recipes import Source
from cntk_env.environment import Environment
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.home import Home
from cntk_env.progress import say

FILE_LIMIT = 1800
MAX_JOBS = 4


@dataclass(frozen=True)
class Case:
    name: str  # FILE::TEST, from the cntk folder
    outcome: str  # "passed", "failed" or "skipped"
    detail: str


def runner(home: Home, python: str) -> Path:
    """A folder of ours with pytest in it, so that the environment stays as it is."""
    catalog.require_known("Python", python, catalog.data()["pythons"])
    names = catalog.data()["pythons"][python]["runner"]
    wheels = [Source(**catalog.data()["sources"][name]) for name in names]
    folder = home / "runners" / "-".join(wheel.sha256[:8] for wheel in wheels)
    if not folder.exists():
        with toolchain.exclusive(home):
            toolchain.ensure(home)
            (home / "work").mkdir(exist_ok=True)
            draft = tempfile.mkdtemp(dir=home / "work")
            for wheel in wheels:
                sources.fetch(home, wheel)
                with zipfile.ZipFile(home / "sources" / wheel.file) as archive:
                    archive.extractall(draft)
            folder.parent.mkdir(exist_ok=True)
            if not folder.exists():
                Path(draft).rename(folder)
    return folder


def _test_files(root: Path, words: Sequence[str]) -> list[Path]:
    """contrib/ is left out: it needs OpenAI Gym, Caffe and TensorFlow."""
    every = [
        path
        for path in sorted(root.rglob("*_test*.py"))
        if path.stem.endswith(("_test", "_tests")) and not path.is_relative_to(root / "contrib")
    ]
    if not every:
        raise CntkEnvError(f"{root} holds no tests")
    chosen = [p for p in every if any(word in str(p.relative_to(root)) for word in words or [""])]
    if not chosen:
        raise UsageError(f"no test file has {' or '.join(words)} in its name; they are in {root}")
    return chosen


def _variables(environment: Environment, tools: Path, jobs: int) -> dict[str, str]:
    # Some tests start four ranks, whatever the machine and the user.
    allowed = ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe")
    defaults = {f"OMPI_{name}": "1" for name in allowed}
    defaults["OMP_NUM_THREADS"] = str(max(1, machine.processors() // jobs))
    fixed = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0", "CUDA_VISIBLE_DEVICES": ""}
    fixed["PYTHONPATH"] = str(tools)  # the ranks that a test starts import pytest too
    return defaults | activation.quiet_variables(environment) | fixed


def _run_file(
    environment: Environment,
    tools: Path,
    path: Path,
    name: str,
    variables: dict[str, str],
    stop: Event,
) -> list[Case]:
    """After a test that kills or hangs its process, a new one goes on with the rest."""
    cases: dict[str, Case] = {}
    while not stop.is_set():
        with tempfile.TemporaryDirectory(prefix="cntk-suite-") as folder:
            done, results = Path(folder, "done.json"), Path(folder, "results.json")
            files.write_json(done, list(cases))
            results.touch()
            command = activation.wrap(environment.command("suite.py", tools, path, done, results))
            outcome = process.probe(command, process.probe_limit(FILE_LIMIT), variables, folder)
            reports = {r["test"]: r for r in map(json.loads, results.read_text().splitlines())}
        crashed = False
        for test, report in reports.items():
            if report["outcome"] == "started":
                report, crashed = {"outcome": "failed", "detail": f"it {outcome.failure}"}, True
            cases[test] = Case(f"{name}::{test}", report["outcome"], report["detail"])
        if not crashed:
            if not reports and outcome.status not in (0, 5):  # 5: the file has no tests
                cases[""] = Case(f"{name}::", "failed", f"pytest {outcome.failure}")
            break
    return list(cases.values())


def run(home: Home, environment: Environment, words: Sequence[str]) -> list[Case]:
    root = (environment.site_packages or environment.prefix) / "cntk"
    paths = _test_files(root, words)
    tools = runner(home, environment.python_version or "")
    jobs = min(machine.processors(), MAX_JOBS, len(paths))
    variables = _variables(environment, tools, jobs)
    names = {path: str(path.relative_to(root)) for path in paths}
    cases = []
    pool, stop = ThreadPoolExecutor(jobs), Event()
    try:
        running = {
            pool.submit(_run_file, environment, tools, path, name, variables, stop): name
            for path, name in names.items()
        }
        for number, future in enumerate(as_completed(running), 1):
            found = future.result()
            passed = sum(case.outcome == "passed" for case in found)
            say(f"[{number}/{len(paths)}] {running[future]}: {passed} of {len(found)} passed")
            cases += found
    finally:
        stop.set()
        process.stop_probes()
    return sorted(cases, key=lambda case: case.name)
