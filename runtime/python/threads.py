"""A network, a trainer and a source each have one set of buffers, so threads take turns.

Clones, and models that were loaded separately, have their own.
"""

import ctypes
import functools
import os
import threading
import weakref

import cntk
from cntk import cntk_py
from cntk.internal import map_if_possible

from . import advice, signals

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


def _held():
    # type: () -> Any
    """Lists the kind and the lock of all that this thread has asked for, in that order."""
    return vars(_this_thread).setdefault("held", [])


def _release_from(first):
    # type: (int) -> None
    held = _held()
    while len(held) > first:
        if held[-1][1]._is_owned():
            held[-1][1].release()
        held.pop()


def _holding(locks, action, *arguments):
    # type: (List[Tuple[str, Any]], Any, Any) -> Any
    """Ctrl-C can come between any two lines, those of a `finally` too. So there are two."""
    held = _held()
    first = len(held)
    try:
        try:
            for pair in locks:
                if not pair[1]._is_owned():
                    held.append(pair)
                    pair[1].acquire()
            return action(*arguments)
        finally:
            _release_from(first)
    finally:
        _release_from(first)


class Turn(object):
    """A forked child makes locks of its own, since it lacks the threads that hold its parent's."""

    def __init__(self):
        # type: () -> None
        self._locks = {}  # type: Dict[Tuple[int, str], Any]
        self.is_shared = False

    def _lock(self, kind):
        # type: (str) -> Tuple[str, Any]
        key = os.getpid(), kind
        return kind, self._locks.get(key) or self._locks.setdefault(key, threading.RLock())

    def run(self, kinds, action, *arguments):
        # type: (List[str], Any, Any) -> Any
        if not self.is_shared and signals.get_ident() != FIRST_THREAD.ident:
            self.is_shared = True
        return signals.put_off(_holding, list(map(self._lock, kinds)), action, *arguments)


_finding = Turn()


def turn_of(owner):
    # type: (Any) -> Any
    """Several Python objects can stand for one of C++. `this` leads to a shared pointer to it."""
    known = vars(owner)
    if "_turn" not in known:
        address = ctypes.c_void_p.from_address(int(owner.this)).value
        known["_turn"] = _finding.run([BUFFERS], _turns.setdefault, address, Turn())
    return known["_turn"]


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


def _in_turn(kinds, original, self, *arguments, **options):
    # type: (List[str], Any, Any, Any, Any) -> Any
    turn = turn_of(self)

    def call():
        # type: () -> Any
        result = advice.advised(original, self, *arguments, **options)
        # A source fills the same buffers again, under minibatches that the user has kept.
        is_reused = turn.is_shared or isinstance(self, cntk.io.MinibatchSource)
        return _copied(result) if is_reused else result

    return turn.run(kinds, call)


def _lending(kinds, callback, *arguments, **options):
    # type: (List[str], Any, Any, Any) -> Any
    """The user's code may wait for another thread, which in turn waits for these locks."""
    lent = [lock for kind, lock in _held() if kind in kinds and lock._is_owned()]
    try:
        for lock in lent:
            lock.release()
        return signals.at_once(callback, *arguments, **options)
    finally:
        for lock in lent:
            if not lock._is_owned():
                lock.acquire()


in_turn = functools.partial(_in_turn, [BUFFERS])
between_steps = functools.partial(_in_turn, [STEP, BUFFERS])
lending_the_buffers = functools.partial(_lending, [BUFFERS])


def new_writer(original, self, *arguments):
    # type: (Any, Any, Any) -> None
    """CNTK calls a progress writer between steps, by the names of its methods."""
    original(self, *arguments)
    for name in CALLBACKS:
        vars(self)[name] = functools.partial(_lending, [STEP, BUFFERS], getattr(self, name))
