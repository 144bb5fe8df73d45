"""A network, a trainer and a source each have one set of buffers, so threads take turns.

Clones, and models that were loaded separately, have their own, and still run side by side.
"""

import ctypes
import threading
import weakref

import cntk
from cntk import cntk_py
from cntk.internal import map_if_possible

from . import advice
from .wrapping import around

MYPY = False
if MYPY:
    from typing import Any

FIRST_THREAD = threading.current_thread()
_turns = weakref.WeakValueDictionary()  # type: Any
_finding = threading.Lock()


class Turn(object):
    def __init__(self):
        # type: () -> None
        self.lock, self.is_shared = threading.RLock(), False


def turn_of(owner):
    # type: (Any) -> Any
    """Several Python objects can stand for one of C++. `this` leads to a shared pointer to it."""
    known = vars(owner)
    if "_turn" not in known:
        address = ctypes.c_void_p.from_address(int(owner.this)).value
        with _finding:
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


def _in_turn(original, self, *arguments, **options):
    # type: (Any, Any, Any, Any) -> Any
    turn = turn_of(self)
    with turn.lock:
        result = _advised(original, self, *arguments, **options)
        return _copied(result) if turn.is_shared else result


for _owner, _names in [
    (cntk.Function, ["forward", "backward", "grad"]),
    (
        cntk.Trainer,
        ["train_minibatch", "test_minibatch", "save_checkpoint", "restore_from_checkpoint"],
    ),
    (cntk.Evaluator, ["test_minibatch"]),
    (cntk.io.MinibatchSource, ["next_minibatch"]),
]:
    for _name in _names:
        around(_owner, _name, _in_turn)
around(cntk.io.MinibatchSourceFromData, "next_minibatch", _in_turn)
around(cntk.train.TrainingSession, "train", _advised)
