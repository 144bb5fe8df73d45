"""Training on truncated sequences goes on exactly where it was.

Such a source holds the rest of each sequence that it has begun, and its state leaves that out. So
the state also says how to get there again: by reading so many minibatches from an earlier state.
The network's own state is in native/takeovers/continued_sequences.cpp.
"""

import ctypes

import numpy
from cntk import cntk_py

from .dictionaries import with_sizes
from .native_code import LIBRARY

MYPY = False
if MYPY:
    from typing import Any, Dict

TRUNCATION_LENGTH = 8  # its place among MinibatchSource's arguments after the deserializers
# The keys of a state. Microsoft's wheel passes over them, since their values are numbers.
FORMAT, READ, EARLIER = "truncatedFormat", "truncatedMinibatches", "truncatedFrom"
SETTINGS = ["truncatedSize", "truncatedWorkers", "truncatedRank"]
_is_in_use = []  # type: Any


class Way(object):
    """From a state that leaves nothing out, to where the source is."""

    def __init__(self, start, settings, minibatches=0):
        # type: (Dict[str, int], Any, int) -> None
        self.start, self.settings, self.minibatches = start, settings, minibatches
        self.state_to_reach = None  # type: Any


def new_source(original, self, deserializers, *arguments, **options):
    # type: (Any, Any, Any, Any, Any) -> None
    original(self, deserializers, *arguments, **options)
    if options.get("truncation_length") or any(arguments[TRUNCATION_LENGTH:][:1]):
        vars(self)["_way"] = Way({}, None)
        _is_in_use[:] = [True]


def next_minibatch(original, self, *arguments):
    # type: (Any, Any, Any) -> Any
    """The longest form has the counts of sequences, samples and workers, a rank and a device."""
    way = vars(self).get("_way")
    if way is None or len(arguments) != 5:
        return original(self, *arguments)
    if way.state_to_reach:
        cntk_py.MinibatchSource.restore_from_checkpoint(self, with_sizes(way.start))
        for _ in range(way.minibatches):
            original(self, 0, *(way.settings + arguments[4:]))
        way.state_to_reach = None
    if way.settings != arguments[1:4]:  # CNTK then drops what it holds
        start = cntk_py.MinibatchSource.get_checkpoint_state(self)
        way = vars(self)["_way"] = Way(start, arguments[1:4])
    minibatch = original(self, *arguments)
    way.minibatches += 1
    return minibatch


def state_with_the_way(original, self):
    # type: (Any, Any) -> Any
    way = vars(self).get("_way")
    if way is None or not way.minibatches:
        return original(self)
    state = dict(way.state_to_reach or original(self), **{FORMAT: 1, READ: way.minibatches})
    state.update(zip(SETTINGS, way.settings))
    state.update((EARLIER + key, number) for key, number in way.start.items())
    return state


def restore(original, self, checkpoint):
    # type: (Any, Any, Any) -> None
    state = dict(checkpoint)
    plain = {key: state[key] for key in state if not key.startswith("truncated")}
    original(self, plain)
    if "_way" not in vars(self):
        return
    way = vars(self)["_way"] = Way({}, None)
    if state.get(FORMAT) == 1:  # the reading waits until the device is known
        way.start = {key[len(EARLIER) :]: state[key] for key in state if key.startswith(EARLIER)}
        way.settings, way.minibatches = tuple(state[key] for key in SETTINGS), state[READ]
        way.state_to_reach = plain


def carrying(original, trainer, *arguments):
    # type: (Any, Any, Any) -> Any
    """A training step starts from what the last one has left, whatever has run in between."""
    if not _is_in_use:
        return original(trainer, *arguments)
    before, after = vars(trainer).get("_carried", numpy.zeros(0)), ctypes.c_void_p()
    LIBRARY.cntk_env_carry_in(ctypes.c_void_p(before.ctypes.data), ctypes.c_size_t(before.size))
    try:
        return original(trainer, *arguments)
    finally:
        LIBRARY.cntk_env_carry_out.restype = ctypes.c_size_t
        size = LIBRARY.cntk_env_carry_out(ctypes.byref(after)) * before.itemsize
        vars(trainer)["_carried"] = numpy.frombuffer(ctypes.string_at(after, size), float).copy()
