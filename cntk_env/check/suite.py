"""Runs the tests that Microsoft ships inside CNTK, each file in a process of its own."""

import json
import os
import tempfile
import zipfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from cntk_env import catalog
from cntk_env.channel import sources
from cntk_env.check import Checkable
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.state import toolchain
from cntk_env.state.home import Home
from cntk_env.system import files, host, process
from cntk_env.system.progress import say

FILE_LIMIT = 1800
MAX_JOBS = 4


@dataclass(frozen=True)
class Case:
    name: str  # FILE::TEST, from the cntk folder
    outcome: str  # "passed", "failed" or "skipped"
    detail: str


def runner(home: Home, python: str) -> Path:
    """Returns a folder of ours with pytest in it, so that the environment stays as it is."""
    known = catalog.load()
    catalog.require_known("Python", python, known.pythons)
    entry = known.pythons[python]
    wheels = [*(known.sources[name] for name in entry.runner), entry.pillow]
    folder = home / "runners" / "-".join(wheel.sha256[:8] for wheel in wheels)
    if not folder.exists():
        with home.locked() as locked:
            toolchain.ensure(locked)
            draft = tempfile.mkdtemp(dir=home / "work")
            for wheel in wheels:
                sources.fetch(locked, wheel)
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


def _variables(python: str, tools: Path, jobs: int) -> dict[str, str]:
    # Some tests start four ranks, whatever the machine and the user.
    allowed = ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe")
    defaults = {f"OMPI_{name}": "1" for name in allowed}
    defaults["OMP_NUM_THREADS"] = str(max(1, host.processors() // jobs))
    fixed = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}
    fixed["PYTHONPATH"] = str(tools)  # the ranks that a test starts import pytest too
    if catalog.load().pythons[python].wheel != python:
        fixed["PYTHONPATH"] += f":{catalog.PACKAGE / 'inside/old_numpy'}"
    return {name: os.environ.get(name, value) for name, value in defaults.items()} | fixed


def _run_file(
    environment: Checkable, path: Path, name: str, variables: dict[str, str], stop: Event
) -> list[Case]:
    """After a test that kills or hangs its process, a new one goes on with the rest."""
    cases: dict[str, Case] = {}
    while not stop.is_set():
        with tempfile.TemporaryDirectory(prefix="cntk-suite-") as folder:
            done, results = Path(folder, "done.json"), Path(folder, "results.json")
            files.write_json(done, list(cases))
            results.touch()
            tools = variables["PYTHONPATH"].partition(":")[0]
            command = environment.command("run_test_file.py", tools, path, done, results)
            outcome = environment.run_inside(command, FILE_LIMIT, variables, folder)
            reports = {r["test"]: r for r in map(json.loads, results.read_text().splitlines())}
        crashed = False
        for test, report in reports.items():
            if report["outcome"] == "started":
                report, crashed = {"outcome": "failed", "detail": f"it {outcome.failure}"}, True
            cases[test] = Case(f"{name}::{test}", report["outcome"], report["detail"])
        if not crashed:
            # 5: the file has no tests. 1 and 2: tests failed, or could not be collected.
            if outcome.status not in ((0, 1, 2, 5) if reports else (0, 5)):
                cases[""] = Case(f"{name}::", "failed", f"pytest {outcome.failure}")
            break
    return list(cases.values())


def run(
    home: Home, environment: Checkable, words: Sequence[str], device: str = "cpu"
) -> list[Case]:
    root = [environment.prefix, *environment.import_folders][-1] / "cntk"
    paths = _test_files(root, words)
    python = environment.python_version or ""
    jobs = min(host.processors(), MAX_JOBS, len(paths))
    variables = _variables(python, runner(home, python), jobs)
    if device == "gpu":
        variables["PYTEST_ADDOPTS"] = "--deviceid=gpu"
    else:
        variables["CUDA_VISIBLE_DEVICES"] = ""
    names = {path: str(path.relative_to(root)) for path in paths}
    cases = []
    pool, stop = ThreadPoolExecutor(jobs), Event()
    try:
        running = {
            pool.submit(_run_file, environment, path, name, variables, stop): name
            for path, name in names.items()
        }
        for number, future in enumerate(as_completed(running), 1):
            found = future.result()
            passed = sum(case.outcome == "passed" for case in found)
            say(f"[{number}/{len(paths)}] {running[future]}: {passed} of {len(found)} passed")
            # Said at once, so that a run which is cut off has told what it found.
            for case in (case for case in found if case.outcome == "failed"):
                cause = case.detail.split("[CALL STACK]")[0].strip().rpartition("\n")[2]
                say(f"    {case.name} failed: {cause[:200]}")
            cases += found
    finally:
        stop.set()
        process.stop_probes()
    return sorted(cases, key=lambda case: case.name)
