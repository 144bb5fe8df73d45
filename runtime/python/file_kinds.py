"""Tells why some bytes are no model. CNTK itself aborts on some, and misnames the rest."""

import json
import os
import re
from contextlib import contextmanager

MYPY = False
if MYPY:
    from typing import Any, Iterator, Optional, Set, Tuple

with open(os.path.join(os.path.dirname(__file__), "file_kinds.json")) as _stream:
    TABLE = json.load(_stream)
V1_END = TABLE["end of v1"].encode()
MODEL_KEYS = {key.encode() for key in TABLE["keys of a model"]}
SENTENCES = {kind: "is " + str(sentence) for kind, sentence in TABLE["sentences"].items()}
SENTENCES["onnx"] = (
    "is an ONNX model. Load it with format=cntk.ModelFormat.ONNX, or with onnxruntime"
)
CUT_SHORT = SENTENCES["cut-short"]
OF_CNTK = ("v1", "large-dictionary", "dictionary")


def _kind_of(data):
    # type: (Any) -> Tuple[str, int]
    """Also gives the place at which a dictionary's entries start."""
    start = bytes(data[:1024])
    found = ((kind, re.match(pattern.encode(), start)) for kind, pattern in TABLE["starts"])
    return next((str(kind), match.end()) for kind, match in found if match)


def _field(data, place):
    # type: (Any, int) -> Tuple[int, int]
    """Gives the start and the end of what the protobuf field at that place holds."""
    size = 0
    for count, byte in enumerate(bytearray(data[place + 1 : place + 11])):
        size |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return place + count + 2, place + count + 2 + size
    return len(data), len(data) + 1


def _keys(data, place):
    # type: (Any, int) -> Optional[Set[bytes]]
    """Gives those of a dictionary, or None if its last entry does not end where the data do."""
    keys = set()
    while place < len(data):
        entry, place = _field(data, place)
        start, end = _field(data, entry)
        keys.add(bytes(data[start : min(end, start + 99)]))
    return keys if place == len(data) else None


def fault(data, wanted):
    # type: (Any, str) -> Optional[str]
    """What is wanted is a "model", an "onnx" model, or a trainer's "state"."""
    kind, place = _kind_of(data)
    if kind not in OF_CNTK:
        return None if wanted == "onnx" and kind in ("onnx", "unknown") else SENTENCES[kind]
    if wanted == "onnx":
        return "is a CNTK model. Load it without format=cntk.ModelFormat.ONNX"
    if kind != "dictionary":
        return CUT_SHORT if kind == "v1" and data[-len(V1_END) :] != V1_END else None
    keys = _keys(data, place)
    if keys and b"Learners" in keys:
        return None if wanted == "state" else SENTENCES["trainer-state"]
    return None if keys and keys >= MODEL_KEYS else CUT_SHORT


class _Contents(object):
    """A file's bytes, read slice by slice. A map of it would crash us if a save made it shorter."""

    def __init__(self, stream):
        # type: (Any) -> None
        self._stream, self._size = stream, os.fstat(stream.fileno()).st_size

    def __len__(self):
        # type: () -> int
        return self._size

    def __getitem__(self, chosen):
        # type: (slice) -> Any
        start, stop, _ = chosen.indices(self._size)
        self._stream.seek(start)
        return self._stream.read(max(0, stop - start))


@contextmanager
def contents(name):
    # type: (Any) -> Iterator[Any]
    with open(name, "rb") as stream:
        yield _Contents(stream)
