"""The check on first activation: a worker trains, while the shell waits for a short time only."""

import math
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from cntk_env.check import Checkable, training
from cntk_env.check.record import Record
from cntk_env.gpu import driver
from cntk_env.state.home import Home
from cntk_env.system import files, host
from cntk_env.system.progress import say

PATIENCE = 8  # seconds; with Python's start, the prompt is back within 10
THOROUGH_SECONDS = 10  # on a GPU that needs no bridge, no further work is started after these
COMPILING = "CNTK's kernels are being compiled for this card, once, which takes a minute or two"
LATER = "The check goes on in the background; a later activation and `cntk-env doctor` report it."


def run_if_due(environment: Checkable) -> None:
    """The Windows hooks call this. On Linux, first-check.sh decides without starting Python."""
    if os.environ.get("CNTK_ENV_SKIP_CHECK", "0") not in ("", "0"):
        return
    if not environment.installed_at:  # conda also activates in the middle of an install
        return
    state = [f"visible={os.environ.get('CUDA_VISIBLE_DEVICES', 'all')}"]
    state += [pin for pin in environment.pins if re.match(r"[^=]*cntk|numpy=", pin)]
    cuda = Path(os.environ.get("SYSTEMROOT", "/")).glob("System32/nvcuda.dll")
    state += [f"driver={path.stat().st_size},{path.stat().st_mtime:.0f}" for path in cuda]
    if " ".join(state) not in Record(Home.locate(), environment).seen():
        run(environment, " ".join(state))


def run(environment: Checkable, state: str) -> None:
    deadline = time.monotonic() + PATIENCE
    home = Home.locate()
    record = Record(home, environment)
    try:
        home.claim()
        record.folder.mkdir(parents=True, exist_ok=True)
        with files.lock(record.lock_file, waiting=None):
            if state in record.seen():  # it is not the latest, or another shell has just finished
                record.mark_seen(state)
            else:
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


def _check_and_report(environment: Checkable, record: Record, state: str, deadline: float) -> None:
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


def work(environment: Checkable, state: str) -> None:
    """Trains and records the result, in the worker."""
    record = Record(Home.locate(), environment)
    if environment.cuda and training.kernels_of(environment).lacking(driver.probe().capabilities):
        record.save(state, compiling=COMPILING)
    choice = training.choose(environment, "auto")
    if choice.better_cuda and choice.cause != "native":
        record.save(state, result=training.Result("fail", "gpu", choice.message).as_json())
        return
    if choice.needs_compiling:
        record.save(state, compiling=choice.message)
    seconds = math.inf if choice.card and training.is_bridged(environment) else THOROUGH_SECONDS
    outcome = training.train(environment, choice, seconds=seconds)
    say(outcome.stderr)
    record.save(state, result=training.judge(outcome, choice).as_json())


def _start_worker(environment: Checkable, record: Record, state: str) -> subprocess.Popen[bytes]:
    """The worker keeps the lock, and has neither the terminal nor the caller's pipes."""
    options = ["--worker", "--prefix", str(environment.prefix), f"--state={state}"]
    command = [sys.executable, "-I", "-m", "cntk_env", "first-check", *options]
    apart = host.detached() | host.passing(files.held_locks)
    with record.log.open("wb") as log:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **apart)
