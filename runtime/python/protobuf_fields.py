"""Reads and writes the fields of a protobuf message, so that users need no package for it."""

import struct

import numpy

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Tuple

VARINT, EIGHT_BYTES, WITH_LENGTH, FOUR_BYTES = 0, 1, 2, 5
DAMAGED = "Failed to parse it"


def _read_varint(data, place):
    # type: (Any, int) -> Tuple[int, int]
    """Gives the number, as a signed one of 64 bits, and the place after it."""
    number = 0
    for count, byte in enumerate(data[place : place + 10].tolist()):
        number |= (byte & 127) << (7 * count)
        if byte < 128:
            return int((number + 2**63) % 2**64 - 2**63), place + count + 1
    raise RuntimeError(DAMAGED)


class Message(object):
    """The data is an array of bytes. Nested messages are views of it, read when asked for."""

    def __init__(self, data):
        # type: (Any) -> None
        self.data = data
        self.fields = {}  # type: Dict[int, List[Any]]
        place = 0
        while place < len(data):
            tag, place = _read_varint(data, place)
            if tag & 7 == VARINT:
                value, place = _read_varint(data, place)
            else:
                size = {EIGHT_BYTES: 8, FOUR_BYTES: 4}.get(tag & 7, -1)
                if tag & 7 == WITH_LENGTH:
                    size, place = _read_varint(data, place)
                if not 0 <= size <= len(data) - place:
                    raise RuntimeError(DAMAGED)
                value, place = data[place : place + size], place + size
            self.fields.setdefault(tag >> 3, []).append(value)

    def chunks(self, number):
        # type: (int) -> List[Any]
        found = self.fields.get(number, [])
        if not all(isinstance(each, numpy.ndarray) for each in found):
            raise RuntimeError(DAMAGED)
        return found

    def messages(self, number):
        # type: (int) -> List[Message]
        return [Message(each) for each in self.chunks(number)]

    def message(self, number):
        # type: (int) -> Message
        return Message(self.bytes(number))

    def bytes(self, number):
        # type: (int) -> Any
        """Joins the parts of a field, without copying one that is whole."""
        parts = self.chunks(number) or [numpy.zeros(0, "uint8")]
        return numpy.concatenate(parts) if parts[1:] else parts[0]

    def texts(self, number):
        # type: (int) -> List[Any]
        return [each.tobytes().decode("utf-8") for each in self.chunks(number)]

    def text(self, number):
        # type: (int) -> Any
        return ([""] + self.texts(number))[-1]

    def integers(self, number):
        # type: (int) -> List[int]
        numbers = []
        for each in self.fields.get(number, []):
            if not isinstance(each, numpy.ndarray):
                numbers.append(each)
                continue
            place = 0
            while place < len(each):
                value, place = _read_varint(each, place)
                numbers.append(value)
        return numbers

    def integer(self, number):
        # type: (int) -> int
        return self.integers(number)[-1] if self.count_integers(number) else 0

    def count_integers(self, number):
        # type: (int) -> int
        """It is quick for millions, since the last byte of each is the only one below 128."""
        found = self.fields.get(number, [])
        return sum(int((x < 128).sum()) if isinstance(x, numpy.ndarray) else 1 for x in found)

    def floats(self, number):
        # type: (int) -> List[float]
        data = self.bytes(number)
        return list(struct.unpack_from("<%df" % (len(data) // 4), data.tobytes()))


def _varint(number):
    # type: (int) -> bytes
    number %= 2**64
    groups = bytearray()
    while number >= 128:
        groups.append(number & 127 | 128)
        number >>= 7
    groups.append(number)
    return bytes(groups)


def field(number, value):
    # type: (int, Any) -> bytes
    """The value is an integer, a float, text or bytes, or a list of one of them."""
    if isinstance(value, list):
        return b"".join(field(number, each) for each in value)
    if isinstance(value, float):
        return _varint(number << 3 | FOUR_BYTES) + struct.pack("<f", value)
    if hasattr(value, "bit_length"):
        return _varint(number << 3 | VARINT) + _varint(value)
    data = value if isinstance(value, bytes) else value.encode("utf-8")
    return _varint(number << 3 | WITH_LENGTH) + _varint(len(data)) + data
