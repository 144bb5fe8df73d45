"""What a training session asks of a source, whether that is CNTK's or the user's own."""

import sys

import cntk
from cntk import cntk_py

from . import advice
from .dictionaries import with_sizes

MYPY = False
if MYPY:
    from typing import Any, Dict


def _next_minibatch(source, size, workers, rank, device):
    # type: (Any, int, int, int, Any) -> Any
    if isinstance(source, cntk.io.UserMinibatchSource):
        return source.next_minibatch(size, workers, rank, device)
    read = cntk_py.MinibatchSource.get_next_minibatch
    return advice.advised(read, source, 0, size, workers, rank, device)


def next_minibatch(source, streams, size, place, device):
    # type: (Any, Dict[Any, Any], int, Any, Any) -> Dict[Any, Any]
    """The place is the number of workers, and this one's rank. The next call spoils the result."""
    batch = size and _next_minibatch(source, size, place[0], place[1], device)
    if not batch:
        return {}
    by_name = {stream.m_name: data for stream, data in batch.items()}
    for stream in streams.values():
        if stream.m_name not in by_name:
            raise RuntimeError(
                "Minibatch source cannot find a stream with name '%s'" % stream.m_name
            )
    return {variable: by_name[stream.m_name] for variable, stream in streams.items()}


def state_of(source):
    # type: (Any) -> Any
    if isinstance(source, cntk.io.UserMinibatchSource):
        return source._get_checkpoint_state()
    return with_sizes(source.get_checkpoint_state())


def is_endless(source):
    # type: (Any) -> bool
    """A source of arrays does not say so itself."""
    if type(source) is cntk.io.MinibatchSourceFromData:
        return bool(source._max_samples >= sys.maxsize)
    return bool(source.is_infinite())


class OneSweep(cntk.io.MinibatchSourceFromData):  # type: ignore[misc]
    def next_minibatch(self, *arguments, **options):
        # type: (Any, Any) -> Any
        if self._total_num_samples and not self._cursor:
            return {}
        return super(OneSweep, self).next_minibatch(*arguments, **options)


def with_whole_sweeps(original, data, streams, criterion, infinitely_repeat=True):
    # type: (Any, Any, Any, Any, bool) -> Any
    """CNTK ends the arrays of a test after as many steps as they have sequences."""
    source, streams = original(data, streams, criterion, True)
    if source is not data and not infinitely_repeat:
        source.__class__ = OneSweep
    return source, streams


def require_an_end(source, purpose):
    # type: (Any, str) -> None
    if is_endless(source):
        raise ValueError(
            "%s minibatch source must have a limited number of samples or sweeps." % purpose
        )


def test_to_an_end(original, self, minibatch_source, *arguments, **options):
    # type: (Any, Any, Any, Any, Any) -> Any
    if isinstance(minibatch_source, cntk_py.MinibatchSource):
        require_an_end(minibatch_source, "Test")
    return original(self, minibatch_source, *arguments, **options)
