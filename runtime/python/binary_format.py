"""The binary format's reader parses a chunk when it is first asked for a sequence, with no lock.

Two threads that ask at once spoil it, so a source with such a reader gets only one.
"""

from cntk import cntk_py

MYPY = False
if MYPY:
    from typing import Any

IS_MULTITHREADED = 6  # its place among MinibatchSource's arguments after the deserializers


def _is_binary(deserializer):
    # type: (Any) -> bool
    has_type = isinstance(deserializer, cntk_py.Dictionary) and "type" in deserializer.keys()  # noqa: SIM118
    return has_type and deserializer["type"] == "CNTKBinaryFormatDeserializer"


def new_source(original, self, deserializers, *given, **options):
    # type: (Any, Any, Any, Any, Any) -> None
    listed = deserializers if isinstance(deserializers, (list, tuple)) else [deserializers]
    arguments = list(given)
    if any(map(_is_binary, listed)):
        if len(arguments) > IS_MULTITHREADED:
            arguments[IS_MULTITHREADED] = False
        else:
            options["multithreaded_deserializer"] = False
    original(self, deserializers, *arguments, **options)
