"""Tells why some bytes are no model. CNTK itself aborts on some, and misnames the rest."""

import mmap
import os
import re
from contextlib import closing, contextmanager

MYPY = False
if MYPY:
    from typing import Any, Iterator, Optional, Set, Tuple

V1_START, V1_END = b"B\0C\0N\0\0\0", b"E\0C\0N\0\0\0"
V1_STATE = b"B\0V\0e\0r\0s\0i\0o\0n\0|B\0C\0K\0P\0"
LARGE_START = b"ktnc"  # of a model of over 2 GB
DICTIONARY = b"(\x08[\x01\x02])?(?=\x12[\x80-\xff]*[\x00-\x7f]\x0a)"
MODEL_KEYS = {b"root", b"inputs", b"primitive_functions", b"type", b"uid", b"version"}
ONNX = b"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]"
CUT_SHORT = "is cut short or damaged. Copy or download it again"
NO_MODELS = [
    (b"$", "is empty"),
    (b"(\xef\xbb\xbf)?version .*git-lfs", "is a Git LFS pointer. Fetch it with `git lfs pull`"),
    (b"(\xef\xbb\xbf)?[ \r\n\t]*<", "is an HTML page, as a failed download leaves it"),
    (b"PK\x03\x04|\x1f\x8b", "is an archive. Unpack it first"),
    (V1_STATE, "is BrainScript's trainer's state. The model has that name without .ckp"),
    (b"\x89HDF", "is an HDF5 file. Load it with Keras"),
    (ONNX, "is an ONNX model. Load it with format=cntk.ModelFormat.ONNX, or with onnxruntime"),
    (b"", "is not a CNTK model"),
]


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
    start = bytes(data[:256])
    dictionary = re.match(DICTIONARY, start)
    if not dictionary and not start.startswith((V1_START, LARGE_START)):
        pattern, found = next(pair for pair in NO_MODELS if re.match(pair[0], start))
        return None if wanted == "onnx" and pattern in (ONNX, b"") else found
    if wanted == "onnx":
        return "is a CNTK model. Load it without format=cntk.ModelFormat.ONNX"
    if not dictionary:
        return CUT_SHORT if start.startswith(V1_START) and data[-len(V1_END) :] != V1_END else None
    keys = _keys(data, dictionary.end())
    if keys and b"Learners" in keys:
        return (
            None
            if wanted == "state"
            else "is a trainer's state. The model has that name without .ckp"
        )
    return None if keys and keys >= MODEL_KEYS else CUT_SHORT


@contextmanager
def contents(name):
    # type: (Any) -> Iterator[Any]
    if not os.path.getsize(name):
        yield b""
        return
    with open(name, "rb") as stream:
        with closing(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)) as data:
            yield data


def is_cut_short(name):
    # type: (Any) -> bool
    """Tells whether a file that CNTK has just written ends inside one of its protobuf fields."""
    with contents(name) as data:
        if data[:4] in (V1_START[:4], LARGE_START):
            return False
        place = 0
        while place < len(data):
            start, end = _field(data, place)
            is_number = bytearray(data[place : place + 1])[0] & 7 == 0
            place = start if is_number else end
        return place != len(data) or not place
