"""Reads and writes the nested dictionary that a CNTK 2 file is. The weights are never copied.

A file of over 2 GB starts with a mark and the dictionary's size, and has the arrays after that.
"""

import math
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.models import wire

LARGE_FILE = b"ktnc"
MAX_NESTING = 30  # CNTK's own protobuf takes little more
FLOAT32, FLOAT64, FLOAT16 = 1, 2, 4
DTYPES = {FLOAT32: "float32", FLOAT64: "float64", FLOAT16: "float16", 5: "int8", 6: "int16"}
DYNAMIC = 2**31 - 1  # the index of every dynamic axis


class Count(int):
    """CNTK tells a size_t from an int."""


class Single(float):
    """It also tells a float from a double."""


class Shape(tuple[int, ...]):
    """The sizes as CNTK's C++ has them: the reverse of numpy's order."""


@dataclass(frozen=True)
class Axis:
    index: int  # counted as in a Shape
    name: str = ""
    is_ordered: bool = True

    @property
    def is_dynamic(self) -> bool:
        return self.index == DYNAMIC


def dynamic_axes(names: list[str]) -> list[Axis]:
    """The names are in Python's order, which has the batch first. A file has it last."""
    return [Axis(DYNAMIC, name, place > 0) for place, name in enumerate(names)][::-1]


@dataclass
class Array:
    data_type: int
    shape: Shape
    data: memoryview

    @property
    def stored_as(self) -> str:
        """float16 is stored as float32."""
        return "float64" if self.data_type == FLOAT64 else "float32"

    @property
    def size(self) -> int:
        return math.prod(self.shape) * (8 if self.data_type == FLOAT64 else 4)


VERSION = wire.field(1, 2)  # a dictionary and each value in it start with this
NOTHING = memoryview(b"")
# The field of a DictionaryValue that holds each type. Its type's code is two less.
BOOL, INT, COUNT, SINGLE, DOUBLE, TEXT, SHAPE, AXIS, LIST, DICTIONARY, ARRAY = range(3, 14)


def _number(content: Any) -> int:
    if not isinstance(content, int):
        raise wire.Malformed
    return content


def _shape(data: memoryview) -> Shape:
    return Shape(wire.read_numbers(dict(wire.fields(data)).get(1, NOTHING)))


def _axis(data: memoryview) -> Axis:
    parts = dict(wire.fields(data))
    return Axis(_number(parts.get(1, 0)), wire.text(parts.get(2, NOTHING)), bool(parts.get(3)))


def _array(data: memoryview) -> Array:
    parts = dict(wire.fields(data))
    values = dict(wire.fields(parts.get(4, parts.get(5, NOTHING))))
    return Array(_number(parts.get(1, 0)), _shape(parts.get(3, NOTHING)), values.get(1, NOTHING)[:])


READERS: dict[int, Any] = {
    BOOL: lambda content: bool(_number(content)),
    INT: _number,
    COUNT: lambda content: Count(_number(content)),
    TEXT: wire.text,
    SHAPE: _shape,
    AXIS: _axis,
    ARRAY: _array,
    SINGLE: lambda data: Single(*struct.unpack("<f", data)),
    DOUBLE: lambda data: struct.unpack("<d", data)[0],
}


def _value(data: memoryview, depth: int, arrays: list[Array]) -> Any:
    if depth > MAX_NESTING:
        raise CntkEnvError(f"its dictionaries are nested more than {MAX_NESTING} deep")
    for key, content in wire.fields(data):
        if key == LIST:
            return [_value(item, depth + 1, arrays) for _, item in wire.fields(content)]
        if key == DICTIONARY:
            return _dictionary(content, depth + 1, arrays)
        if key in READERS:
            found = READERS[key](content)
            arrays += [found] if key == ARRAY else []
            return found
    return None


def _dictionary(data: memoryview, depth: int, arrays: list[Array]) -> dict[str, Any]:
    entries = (dict(wire.fields(entry)) for key, entry in wire.fields(data) if key == 2)
    return {wire.text(entry[1]): _value(entry[2], depth, arrays) for entry in entries}


def read(data: memoryview) -> dict[str, Any]:
    arrays: list[Array] = []
    if data[:4] != LARGE_FILE:
        return _dictionary(data, 0, arrays)
    at = 8 + int.from_bytes(data[4:8], "little")
    found = _dictionary(data[8:at], 0, arrays)
    for array in arrays:
        array.data, at = data[at : at + array.size], at + array.size
    if at > len(data):
        raise wire.CutShort
    return found


def _written_shape(shape: Shape) -> bytes:
    return wire.field(1, b"".join(map(wire.number, shape)))


def _written_dictionary(entries: dict[str, Any], arrays: list[Array]) -> bytes:
    pairs = (
        wire.field(1, k.encode()) + wire.field(2, _written(v, arrays)) for k, v in entries.items()
    )
    return VERSION + b"".join(wire.field(2, pair) for pair in pairs)


def _written(value: Any, arrays: list[Array]) -> bytes:
    content: int | bytes
    if isinstance(value, float):
        key, form = (SINGLE, "<f") if isinstance(value, Single) else (DOUBLE, "<d")
        start = key << 3 | (wire.FOUR_BYTES if key == SINGLE else wire.EIGHT_BYTES)
        return VERSION + wire.field(2, key - 2) + bytes([start]) + struct.pack(form, value)
    if isinstance(value, int):
        key, content = {bool: BOOL, int: INT, Count: COUNT}[type(value)], value
    elif isinstance(value, str):
        key, content = TEXT, value.encode()
    elif isinstance(value, Shape):
        key, content = SHAPE, _written_shape(value)
    elif isinstance(value, Axis):
        parts = enumerate((value.index, value.name.encode(), value.is_ordered), 1)
        key, content = AXIS, b"".join(wire.field(*part) for part in parts)  # type: ignore[arg-type]
    elif isinstance(value, list):
        key, content = LIST, b"".join(wire.field(1, _written(item, arrays)) for item in value)
    elif isinstance(value, dict):
        key, content = DICTIONARY, _written_dictionary(value, arrays)
    else:
        arrays.append(value)
        key, content = (
            ARRAY,
            wire.field(1, value.data_type) + wire.field(3, _written_shape(value.shape)),
        )
    return VERSION + wire.field(2, key - 2) + wire.field(key, content)


def write(path: Path, entries: dict[str, Any]) -> None:
    """It writes the form of a large file, which CNTK reads at any size, if there is an array."""
    arrays: list[Array] = []
    head = _written_dictionary(entries, arrays)
    with path.open("wb") as stream:
        stream.write(LARGE_FILE + len(head).to_bytes(4, "little") + head if arrays else head)
        for array in arrays:
            stream.write(array.data)
