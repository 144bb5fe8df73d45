"""Protobuf's wire format. The protobuf library would copy every weight, and stops at 2 GB."""

from collections.abc import Iterator
from typing import Any

NUMBER, EIGHT_BYTES, BYTES, FOUR_BYTES = 0, 1, 2, 5


class Malformed(ValueError):
    """The bytes are not the message that they were read as."""


class CutShort(Malformed):
    """They end in the middle of it."""


def read_number(data: memoryview, at: int) -> tuple[int, int]:
    """Returns the number, as a signed one, and the place after it."""
    number = 0
    for shift in range(0, 70, 7):
        if at >= len(data):
            raise CutShort
        byte, at = data[at], at + 1
        number |= (byte & 127) << shift
        if byte < 128:
            return number - (number >> 63 << 64), at
    raise Malformed


def read_numbers(data: memoryview) -> Iterator[int]:
    at = 0
    while at < len(data):
        number, at = read_number(data, at)
        yield number


def fields(data: memoryview) -> Iterator[tuple[int, Any]]:
    """Gives each field's number with its value, which is an integer or a view of its bytes."""
    at = 0
    while at < len(data):
        key, at = read_number(data, at)
        if key < 8 or key & 7 not in (NUMBER, EIGHT_BYTES, BYTES, FOUR_BYTES):
            raise Malformed
        if key & 7 == NUMBER:
            number, at = read_number(data, at)
            yield key >> 3, number
            continue
        size, at = (
            read_number(data, at) if key & 7 == BYTES else (8 if key & 7 == EIGHT_BYTES else 4, at)
        )
        if not 0 <= size <= len(data) - at:
            raise CutShort
        yield key >> 3, data[at : at + size]
        at += size


def text(data: memoryview) -> str:
    return str(data, "utf-8", "replace")


def number(value: int) -> bytes:
    value, written = value % 2**64, bytearray()
    while value > 127:
        written.append(value & 127 | 128)
        value >>= 7
    return bytes([*written, value])


def field(key: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return number(key << 3 | NUMBER) + number(value)
    return number(key << 3 | BYTES) + number(len(value)) + value
