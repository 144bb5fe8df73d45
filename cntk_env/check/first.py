"""The check on first activation: a worker trains, while the shell waits for a short time only."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from cntk_env import files, process
from cntk_env.check import training
from cntk_env.check.record import Record
from cntk_env.environment import Environment
from cntk_env.home import Home
from cntk_env.progress import say

PATIENCE = 8  # seconds; with Python's start, the prompt is back within 10
LATER = "The check goes on in the background; a later activation and `cntk-env doctor` report it."


def run_if_due(environment: Environment) -> None:
    """For the Windows hooks. On Linux first-check.sh decides this, without starting Python."""
    # conda also activates in the middle of an install, before it has recorded the packages.
    if os.environ.get("CNTK_ENV_SKIP_CHECK", "0") not in ("", "0") or not environment.stack:
        return
    state = [f"visible={os.environ.get('CUDA_VISIBLE_DEVICES', 'all')}"]
    state += [
        p.pin for name, p in environment.packages.items() if "cntk" in name or name == "numpy"
    ]
    driver = Path(os.environ.get("SYSTEMROOT", "/")).glob("System32/nvcuda.dll")
    state += [f"driver={path.stat().st_size},{path.stat().st_mtime:.0f}" for path in driver]
    if " ".join(state) not in Record(Home.locate(), environment).seen():
        run(environment, " ".join(state))


def run(environment: Environment, state: str) -> None:
    deadline = time.monotonic() + PATIENCE
    home = Home.locate()
    record = Record(home, environment)
    try:
        home.claim()
        record.folder.mkdir(parents=True, exist_ok=True)
        with files.lock(record.lock_file, waiting=None):
            if state not in record.seen():  # another shell may just have finished
                _check_and_report(environment, record, state, deadline)
    except BlockingIOError:
        say("cntk-env: the first check of this environment is still running.")
    except KeyboardInterrupt:
        say(f"\ncntk-env: {LATER}")
    except OSError as error:
        say(
            f"cntk-env: skipped the first check, whose record cannot be kept in {home.path}: "
            f"{error.strerror}. Set CNTK_ENV_HOME, or CNTK_ENV_SKIP_CHECK=1."
        )


def _result(record: Record, state: str) -> Any:
    saved = record.load()
    return saved.get("result") if saved and saved["state"] == state else None


def _check_and_report(
    environment: Environment, record: Record, state: str, deadline: float
) -> None:
    if not _result(record, state):
        say(f"cntk-env: checking {environment.title}, once ...")
        record.save(state)
        worker = _start_worker(environment, record, state)
        while worker.poll() is None:
            if time.monotonic() > deadline:
                compiling = (record.load() or {}).get("compiling")
                say(f"cntk-env: {compiling or 'this takes longer than usual'}. {LATER}")
                return
            time.sleep(0.05)

    result = _result(record, state)
    if not result:
        say(f"cntk-env: the check ended with no result; see {record.log}")
        return
    say("cntk-env: " + training.describe(environment, training.Result.from_json(result)))
    record.mark_seen(state)


def work(environment: Environment, state: str) -> None:
    """The worker's part."""
    record = Record(Home.locate(), environment)
    choice = training.choose(environment, "auto")
    if choice.needs_compiling:
        record.save(state, compiling=choice.message)
    outcome = training.train(environment, choice)
    say(outcome.stderr)
    record.save(state, result=training.judge(outcome, choice).as_json())


def _start_worker(environment: Environment, record: Record, state: str) -> subprocess.Popen[bytes]:
    """It keeps the lock, and has neither the terminal nor the caller's pipes."""
    options = ["--worker", "--prefix", str(environment.prefix), f"--state={state}"]
    with record.log.open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-I", "-m", "cntk_env", "first-check", *options],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **process.detached(),
            **files.sharing_locks(),
        )
