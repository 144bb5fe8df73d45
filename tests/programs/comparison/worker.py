"""worker.py: runs cases in this Python's CNTK, and writes a pickle for each to its output.

Its input is JSON: the release, whether this is the wheel, the draws, and their surroundings. Each
draw runs in an empty folder. If one ends this process, the runner starts another for the rest.
"""

import ctypes
import faulthandler
import json
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
import traceback
import warnings

SECONDS = 240  # for one draw, which then counts as a crash
CAN_FORK = hasattr(os, "fork")  # or else a worker ends after a program
job = json.load(sys.stdin)
results = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)  # CNTK prints


def load_pytorch():
    """Where this Python has no PyTorch, this loads its libraries as `import torch` does."""
    if sys.version_info[:2] == tuple(job["pytorch_python"]):
        sys.path.append(os.path.dirname(job["pytorch"]))
        __import__("torch")
    else:
        ctypes.CDLL(os.path.join(job["pytorch"], "lib/libtorch_global_deps.so"), os.RTLD_GLOBAL)


if job["around"] == "PyTorch first":
    load_pytorch()
import cases  # noqa: E402
import cntk  # noqa: E402
import drawing  # noqa: E402
import graphs  # noqa: E402
import numpy  # noqa: E402
import reach  # noqa: E402

if job["around"] == "PyTorch later":
    load_pytorch()


def portable(value):
    """One numpy cannot read another's pickles."""
    if isinstance(value, (numpy.ndarray, numpy.generic)):
        return {"array": value.tobytes(), "dtype": value.dtype.str, "shape": value.shape}
    if isinstance(value, dict):
        return {key: portable(each) for key, each in value.items()}
    return [portable(each) for each in value] if isinstance(value, (list, tuple)) else value


def observe(name, seed):
    case, draw = drawing.CASES[name], drawing.Draw(name, seed, job["release"], job["is_wheel"])
    if job["is_wheel"]:  # its trainers would ignore OMP_NUM_THREADS
        cntk.cntk_py.set_max_num_cputhreads(1)
    try:
        with drawing.BUILDING:
            seen = case.function(draw)
            seen = graphs.run(seen) if case.kind == "operation" else seen
    except Exception as error:
        seen = drawing.described(error)
        draw.note(traceback=traceback.format_exc(-3).split("[CALL STACK]")[0])
    facts = {key: getattr(draw, key) for key in ("rows", "right", "refusal", "notes")}
    return portable(dict(facts, seen=seen))


def in_a_child(work):
    """Returns what the work returns, or how the child died."""
    with tempfile.TemporaryFile() as file:
        child = os.fork()
        if not child:
            try:
                signal.alarm(SECONDS)
                pickle.dump(work(), file, 4)
                file.flush()
                os._exit(0)
            finally:
                traceback.print_exc()
                os._exit(1)
        status = os.waitpid(child, 0)[1]
        file.seek(0)
        return [{"seen": {"crash": status}}] if status else pickle.load(file)


def surrounded(name, seed):
    """Returns one observation, or several that must all be right."""
    around = job["around"]
    if around == "threads":
        found = []
        threads = [threading.Thread(target=lambda: found.append(observe(name, seed))) for _ in "ab"]
        [thread.start() for thread in threads]
        found.append(observe(name, seed))
        [thread.join() for thread in threads]
        return found
    if around == "signals":
        signal.signal(signal.SIGPROF, lambda *_: None)
        signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
    if around == "tracing":
        return [dict(reach.traced(observe, name, seed), takeovers=reach.takeovers())]
    first = observe(name, seed)
    if around in ("fork", "PyTorch first", "PyTorch later"):  # its threads have started by now
        return [first] + in_a_child(lambda: [observe(name, seed)])
    return [first]


def outcome(name, seed):
    """Where a reference judges, the wheel is asked only if need be: it may spoil its process."""
    case, draw = drawing.CASES[name], drawing.Draw(name, seed, job["release"])
    if case.kind == "program" and CAN_FORK:  # it may change its process
        return in_a_child(lambda: surrounded(name, seed))
    if case.kind == "operation" and job["is_wheel"] and not job["is_asked_again"]:
        case.function(draw)
        if draw.rows:
            return [{"seen": None}]
    return surrounded(name, seed)


warnings.simplefilter("ignore")
for name, seed in job["draws"]:
    folder = tempfile.mkdtemp()
    os.chdir(folder)
    if CAN_FORK:
        signal.alarm(2 * SECONDS)
    else:
        faulthandler.dump_traceback_later(SECONDS, exit=True)
    pickle.dump(outcome(name, seed), results, 4)
    results.flush()
    os.chdir(os.path.dirname(folder))
    shutil.rmtree(folder, ignore_errors=not CAN_FORK)  # a reader may still hold its file
    if drawing.CASES[name].kind == "program" and not CAN_FORK:
        break
os._exit(0)
