"""The check on first activation: a worker trains, while the shell waits for a short time only."""

import os
import time
import traceback
from typing import Any, NoReturn

from cntk_env import files
from cntk_env.check import training
from cntk_env.check.record import Record
from cntk_env.environment import Environment
from cntk_env.home import Home
from cntk_env.progress import say

PATIENCE = 8  # seconds; with Python's start, the prompt is back within 10
LATER = "The check goes on in the background; a later activation and `cntk-env doctor` report it."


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
        worker = os.fork()
        if worker == 0:
            _work(environment, record, state)
        while os.waitpid(worker, os.WNOHANG)[0] == 0:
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


def _work(environment: Environment, record: Record, state: str) -> NoReturn:
    """The forked child. It keeps the lock, and lets go of the terminal and the caller's pipes."""
    try:
        os.setsid()
        log = os.open(record.log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        os.dup2(log, 1)
        os.dup2(log, 2)
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            if descriptor > 2 and descriptor not in files.held_locks:
                os.closerange(descriptor, descriptor + 1)
        choice = training.choose(environment, "auto")
        if choice.needs_compiling:
            record.save(state, compiling=choice.message)
        outcome = training.train(environment, choice)
        say(outcome.stderr)
        record.save(state, result=training.judge(outcome, choice).as_json())
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)
