"""Reads Microsoft's DLLs and our own objects. A place is a number of bytes from a DLL's start."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pefile

EXPORTS, IMPORTS, DELAYED_IMPORTS = 0, 1, 13  # entries of the data directory
# The last byte before the distance, in a call, in a jump, and in the load of a function's address.
REFERENCE = re.compile(
    rb"(?s)(?:[\xe8\xe9]|(?<=[\x48\x4c]\x8d)[\x05\x0d\x15\x1d%\x2d5=])(?=(....))"
)
CALL_SIZE, NAME_IN_TYPE, EXTERNAL = 5, 16, 2


class Dll:
    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._file: Any = pefile.PE(path, fast_load=True, max_symbol_exports=1 << 16)
        self._file.parse_data_directories([EXPORTS, IMPORTS, DELAYED_IMPORTS])
        self.stamp: int = self._file.FILE_HEADER.TimeDateStamp
        self._base: int = self._file.OPTIONAL_HEADER.ImageBase
        exported = self._file.DIRECTORY_ENTRY_EXPORT.symbols
        self.exports: dict[str, int] = {each.name.decode(): each.address for each in exported}
        libraries = self._file.DIRECTORY_ENTRY_IMPORT
        libraries += getattr(self._file, "DIRECTORY_ENTRY_DELAY_IMPORT", [])
        imported = (each for library in libraries for each in library.imports if each.name)
        self.import_slots = {each.name.decode(): each.address - self._base for each in imported}

    def section(self, name: bytes) -> tuple[int, bytes]:
        found = next(each for each in self._file.sections if each.Name.rstrip(b"\0") == name)
        return found.VirtualAddress, found.get_data()[: found.Misc_VirtualSize]

    def _number_at(self, place: int) -> int:
        return int(self._file.get_dword_at_rva(place))

    def place_in_slot(self, slot: int) -> int:
        return int(self._file.get_qword_at_rva(slot)) - self._base

    @cached_property
    def calls(self) -> dict[int, list[int]]:
        """Maps a function to the places in the code that lead to it."""
        start, code = self.section(b".text")
        found = defaultdict(list)
        for call in REFERENCE.finditer(code):
            place = start + call.start()
            found[place + CALL_SIZE + struct.unpack("<i", call[1])[0]].append(place)
        return found

    def _lineage(self, locator: int) -> Iterator[str]:
        """Names a class, and then its bases."""
        hierarchy = self._number_at(locator + 16)
        count, bases = self._number_at(hierarchy + 8), self._number_at(hierarchy + 12)
        for base in range(bases, bases + 4 * count, 4):
            name = self._number_at(self._number_at(base)) + NAME_IN_TYPE
            yield self._file.get_string_at_rva(name).decode().removeprefix(".?A")[1:]

    @cached_property
    def classes(self) -> dict[int, list[str]]:
        """Maps the first table of methods of each class to its lineage. See layout.h's Locator."""
        start, data = self.section(b".rdata")
        locators = {
            self._base + start + found.start()
            for found in re.finditer(rb"(?s)\x01\0\0\0\0\0\0\0(?=.{12}(....))", data)
            if struct.unpack("<I", found[1])[0] == start + found.start()
        }
        pointers = memoryview(data[: len(data) // 8 * 8]).cast("Q")
        return {
            start + 8 * (number + 1): list(self._lineage(pointer - self._base))
            for number, pointer in enumerate(pointers)
            if pointer in locators
        }


def symbols_of(object_file: Path) -> tuple[set[str], set[str]]:
    """Gives the names that an object defines for others, and those that it needs of them."""
    content = object_file.read_bytes()
    if re.search(rb"\.CRT\$X", content):
        raise ValueError(f"{object_file.name} has a variable whose constructor nothing would call")
    table, count = struct.unpack_from("<II", content, 8)
    defined, needed, to_skip = set[str](), set[str](), 0
    names = content[table + 18 * count :]
    for name, section, kind, more in struct.iter_unpack(
        "<8s4xh2xBB", content[table:][: 18 * count]
    ):
        if to_skip:
            to_skip -= 1
            continue
        to_skip = more
        if name.startswith(b"\0\0\0\0"):
            offset = int.from_bytes(name[4:], "little")
            name = names[offset : names.index(b"\0", offset)]
        if kind == EXTERNAL:
            (defined if section else needed).add(name.rstrip(b"\0").decode())
    return defined, needed
