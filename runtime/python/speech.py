"""HTK's reader looks for max_sequence_length under another name, and so ignores it."""

from cntk import cntk_py

from .dictionaries import with_sizes

MYPY = False
if MYPY:
    from typing import Any

DEFAULT = 65535  # it has never been a limit, and does not become one


def with_longest_sequences(original, streams):
    # type: (Any, Any) -> Any
    """Each stream has a deserializer of its own."""
    together = original(streams)
    if all(each.m_max_sequence_length == DEFAULT for each in streams):
        return together
    if len(streams) == 1:
        together.add(with_sizes({"maxSequenceSize": streams[0].m_max_sequence_length}))
    else:
        each_alone = [with_longest_sequences(original, [each]) for each in streams]
        together["_deserializers"] = cntk_py.DictionaryValue(
            list(map(cntk_py.DictionaryValueFromDict, each_alone))
        )
    return together
