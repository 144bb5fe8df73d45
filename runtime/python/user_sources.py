"""A source that shuffles a UserDeserializer's chunks shares them out by its number of workers.

Before its first minibatch that number is 0, so restoring it divides by zero. And a worker with no
chunk of its own looks for one for ever. When it is dropped, it frees the memory into which another
thread may still be reading ahead.
"""

import atexit
import os
import sys

import _cntk_py
import cntk
from cntk import cntk_py

from . import paths

MYPY = False
if MYPY:
    from typing import Any

RANDOMIZE = 9  # its place among MinibatchSource's arguments after the deserializers
IS_2_5 = cntk.__version__.startswith("2.5")  # there, one that does not shuffle has faults too
_has_ended = []  # type: Any
atexit.register(_has_ended.append, True)


def name_the_module(original, deserializer):
    # type: (Any, Any) -> Any
    """CNTK loads its own extension again by its path, which on Windows it takes only in ASCII."""
    path = _cntk_py.__file__
    if paths.IS_WINDOWS:  # where the bare name finds a library that is loaded
        _cntk_py.__file__ = os.path.basename(path)
    try:
        return original(deserializer)
    finally:
        _cntk_py.__file__ = path


def new_source(original, self, deserializers, *arguments, **options):
    # type: (Any, Any, Any, Any, Any) -> None
    original(self, deserializers, *arguments, **options)
    first = deserializers[0] if isinstance(deserializers, (list, tuple)) else deserializers
    shuffles = options.get("randomize", all(arguments[RANDOMIZE : RANDOMIZE + 1]))
    if isinstance(first, cntk.io.UserDeserializer) and (shuffles or IS_2_5):
        vars(self).update(_is_unstarted=True, _reader=first)
        vars(self).update({"_shuffled_chunks": first.num_chunks()} if shuffles else {})


def _start(source):
    # type: (Any) -> None
    if vars(source).pop("_is_unstarted", False):
        state = source.get_checkpoint_state()
        cntk_py.MinibatchSource.get_next_minibatch(source, 0, 1, 1, 0, cntk.cpu())
        source.restore_from_checkpoint(state)


def restore(original, self, checkpoint):
    # type: (Any, Any, Any) -> None
    _start(self)
    original(self, checkpoint)


def count_from_one(original, self, infos):
    # type: (Any, Any, Any) -> None
    """The source marks the other workers' chunks as an empty chunk 0, which hides the real one."""
    own = []  # type: Any
    original(self, own)
    for info in own:
        info.m_id += 1
        infos.append(info)


class _Dropped(Exception):
    pass


def get_chunk(original, self, number):
    # type: (Any, Any, int) -> Any
    if "_is_stopped" in vars(self):
        raise _Dropped
    return original(self, number - 1)


def stop_reading_ahead(self, has_ended=_has_ended):
    # type: (Any, Any) -> None
    """Restoring waits for that thread, and reads again. When that fails, no other thread starts."""
    if has_ended or "_reader" not in vars(self) or "_is_unstarted" in vars(self):
        return
    state, self._reader._is_stopped = self.get_checkpoint_state(), True
    state["dropped"] = state["baseSweepCount"]  # CNTK passes over a state that it has already
    usual = sys.excepthook  # CNTK has it print whatever a deserializer raises
    sys.excepthook = lambda kind, *rest: None if kind is _Dropped else usual(kind, *rest)
    # Printing also notes it there, where advice.py may be about to find the user's own error.
    noted = {name: value for name, value in vars(sys).items() if name.startswith("last_")}
    try:
        self.restore_from_checkpoint(state)
    except RuntimeError:
        pass
    finally:
        sys.excepthook = usual
        vars(sys).update(noted)
        del self._reader._is_stopped


def next_minibatch(original, self, *arguments):
    # type: (Any, Any, Any) -> Any
    """The longest form has the counts of sequences, samples and workers, a rank and a device."""
    chunks = vars(self).get("_shuffled_chunks")
    if chunks and len(arguments) == 5 and arguments[2] > chunks:
        raise ValueError("%d workers cannot share %d shuffled chunks" % (arguments[2], chunks))
    if "_reader" in vars(self) and not chunks and len(arguments) == 5 and arguments[2] > 1:
        raise ValueError(
            "CNTK 2.5.1 would give some rows to several of the %d workers; "
            "shuffle the UserDeserializer, or use a later release" % arguments[2]
        )
    vars(self).pop("_is_unstarted", None)
    return original(self, *arguments)
