"""A network, a trainer and a source each have one set of buffers, so threads take turns.

Clones, and models that were loaded separately, have their own, and still run side by side.
"""

import ctypes
import functools
import os
import threading
import weakref

import cntk
from cntk import cntk_py
from cntk.internal import map_if_possible

from . import advice
from .wrapping import around

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Tuple

# A training step holds both locks. Its learner can lend the second, to a thread that only tests.
STEP, BUFFERS = "step", "buffers"
FIRST_THREAD = threading.current_thread()
CALLBACKS = ["on_write_training_update", "on_write_test_update", "on_training_update_end", "write"]
CALLBACKS += ["on_write_distributed_sync_update", "on_write_training_summary"]
CALLBACKS += ["on_write_test_summary"]
_turns = weakref.WeakValueDictionary()  # type: Any
_this_thread = threading.local()


class Turn(object):
    """A forked child makes locks of its own, since it lacks the threads that hold its parent's."""

    def __init__(self):
        # type: () -> None
        self._locks = {}  # type: Dict[Tuple[int, str], Any]
        self.is_shared = False

    def lock(self, kind=BUFFERS):
        # type: (str) -> Any
        key = os.getpid(), kind
        return self._locks.get(key) or self._locks.setdefault(key, threading.RLock())


_finding = Turn()


def turn_of(owner):
    # type: (Any) -> Any
    """Several Python objects can stand for one of C++. `this` leads to a shared pointer to it."""
    known = vars(owner)
    if "_turn" not in known:
        address = ctypes.c_void_p.from_address(int(owner.this)).value
        with _finding.lock():
            known["_turn"] = _turns.setdefault(address, Turn())
    turn = known["_turn"]
    turn.is_shared = turn.is_shared or threading.current_thread() is not FIRST_THREAD
    return turn


def _copied(result):
    # type: (Any) -> Any
    """CNTK's Values are valid only until the next call, which another thread may make."""
    if isinstance(result, tuple):
        return tuple(map(_copied, result))
    if isinstance(result, dict):
        return {key: _copied(value) for key, value in result.items()}
    if isinstance(result, cntk.io.MinibatchData):
        counts = result.num_sequences, result.num_samples, result.sweep_end
        return cntk.io.MinibatchData(_copied(result.data), *counts)
    if isinstance(result, cntk_py.Value):
        result = result.deep_clone()
        map_if_possible(result)
    return result


def _advised(original, self, *arguments, **options):
    # type: (Any, Any, Any, Any) -> Any
    try:
        return original(self, *arguments, **options)
    except (RuntimeError, ValueError) as error:
        advice.add_to(error, self)
        raise


def _held():
    # type: () -> Any
    """Lists the kind and the lock of all that this thread holds, in the order of taking."""
    return vars(_this_thread).setdefault("held", [])


def _in_turn(kinds, original, self, *arguments, **options):
    # type: (List[str], Any, Any, Any, Any) -> Any
    turn, held = turn_of(self), _held()
    before = len(held)
    try:
        for kind in kinds:
            turn.lock(kind).acquire()
            held.append((kind, turn.lock(kind)))
        result = _advised(original, self, *arguments, **options)
        # A source fills the same buffers again, under minibatches that the user has kept.
        is_reused = turn.is_shared or isinstance(self, cntk.io.MinibatchSource)
        return _copied(result) if is_reused else result
    finally:
        while len(held) > before:
            held.pop()[1].release()


def _lending(kinds, callback, *arguments, **options):
    # type: (List[str], Any, Any, Any) -> Any
    """The user's code may wait for another thread, which in turn waits for these locks."""
    held = _held()
    before, lent = held[:], [pair for pair in held if pair[0] in kinds]
    held[:] = [pair for pair in held if pair[0] not in kinds]
    for _, lock in lent:
        lock.release()
    try:
        return callback(*arguments, **options)
    finally:
        for pair in lent:
            pair[1].acquire()
            held.append(pair)  # even if an interrupt comes before the next
        held[:] = before


def _new_writer(original, self, *arguments):
    # type: (Any, Any, Any) -> None
    """CNTK calls a progress writer between steps, by the names of its methods."""
    original(self, *arguments)
    for name in CALLBACKS:
        vars(self)[name] = functools.partial(_lending, [STEP, BUFFERS], getattr(self, name))


for _owner, _names in [
    (cntk.Function, ["forward", "backward", "grad"]),
    (cntk.Trainer, ["test_minibatch"]),
    (cntk.Evaluator, ["test_minibatch"]),
    (cntk.io.MinibatchSource, ["next_minibatch"]),
    (cntk.io.MinibatchSourceFromData, ["next_minibatch"]),
]:
    for _name in _names:
        around(_owner, _name, functools.partial(_in_turn, [BUFFERS]))
for _name in ["train_minibatch", "save_checkpoint", "restore_from_checkpoint"]:
    around(cntk.Trainer, _name, functools.partial(_in_turn, [STEP, BUFFERS]))
around(cntk.train.TrainingSession, "train", _advised)
around(cntk_py.ProgressWriter, "__init__", _new_writer)
around(cntk.learners.UserLearner, "_update", functools.partial(_lending, [BUFFERS]))
