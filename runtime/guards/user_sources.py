"""A source that shuffles a UserDeserializer's chunks shares them out by its number of workers.

Before its first minibatch that number is 0, so restoring it divides by zero. And a worker with no
chunk of its own looks for one for ever.
"""

import cntk
from cntk import cntk_py

from .wrapping import around

MYPY = False
if MYPY:
    from typing import Any

RANDOMIZE = 9  # its place among MinibatchSource's arguments after the deserializers


def _new_source(original, self, deserializers, *arguments, **options):
    # type: (Any, Any, Any, Any, Any) -> None
    original(self, deserializers, *arguments, **options)
    first = deserializers[0] if isinstance(deserializers, (list, tuple)) else deserializers
    shuffles = options.get("randomize", all(arguments[RANDOMIZE : RANDOMIZE + 1]))
    if shuffles and isinstance(first, cntk.io.UserDeserializer):
        vars(self).update(_shuffled_chunks=first.num_chunks(), _is_unstarted=True)


def _start(source):
    # type: (Any) -> None
    if vars(source).pop("_is_unstarted", False):
        state = source.get_checkpoint_state()
        cntk_py.MinibatchSource.get_next_minibatch(source, 0, 1, 1, 0, cntk.cpu())
        source.restore_from_checkpoint(state)


def _restore(original, self, checkpoint):
    # type: (Any, Any, Any) -> None
    _start(self)
    original(self, checkpoint)


def _new_session(original, self, *arguments, **options):
    # type: (Any, Any, Any, Any) -> None
    """It restores its source without passing through Python."""
    given = arguments + tuple(options.values())
    if any(isinstance(each, cntk.CheckpointConfig) for each in given):
        for source in (each for each in given if isinstance(each, cntk.io.MinibatchSource)):
            _start(source)
    original(self, *arguments, **options)


def _next(original, self, *arguments):
    # type: (Any, Any, Any) -> Any
    """The longest form has the counts of sequences, samples and workers, a rank and a device."""
    chunks = vars(self).get("_shuffled_chunks")
    if chunks and len(arguments) == 5 and arguments[2] > chunks:
        raise ValueError("%d workers cannot share %d shuffled chunks" % (arguments[2], chunks))
    vars(self).pop("_is_unstarted", None)
    return original(self, *arguments)


around(cntk.io.MinibatchSource, "__init__", _new_source)
around(cntk.io.MinibatchSource, "restore_from_checkpoint", _restore)
around(cntk.train.TrainingSession, "__init__", _new_session)
around(cntk_py.MinibatchSource, "get_next_minibatch", _next)
