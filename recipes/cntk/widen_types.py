"""widen_types.py EXTENSION: gives SWIG's static type objects room for a later Python's fields.

The extension was compiled for Python 3.6, whose PyTypeObject has 400 bytes. Python 3.8 added
tp_vectorcall after them, where each of the three types has a flag that is set to 1: calling the
type jumps to address 1. So the types move to zeroed space at the end of .bss.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path

OLD_SIZE, NEW_SIZE = 400, 512
TYPES = r"(\w+) 0*190 b _ZZ\w+(?:varlink|swigpypacked|swigpyobject)_type$"
PT_LOAD, SHT_NOBITS, SHF_TLS = 1, 8, 0x400


def binutil(name: str, *arguments: str) -> str:
    return subprocess.check_output([f"x86_64-conda-linux-gnu-{name}", *arguments], text=True)


def grow_bss(image: bytearray, room: int) -> int:
    """Returns the address of the new space."""
    segments, sections = struct.unpack_from("<QQ", image, 0x20)
    segment_size, segment_count, section_size, section_count = struct.unpack_from(
        "<4H", image, 0x36
    )
    headers = (segments + n * segment_size for n in range(segment_count))
    last = max(h for h in headers if struct.unpack_from("<I", image, h)[0] == PT_LOAD)
    address, _, _, size = struct.unpack_from("<4Q", image, last + 16)
    start = -(-(address + size) // 64) * 64
    struct.pack_into("<Q", image, last + 40, start + room - address)
    for header in (sections + n * section_size for n in range(section_count)):
        kind, flags, address = struct.unpack_from("<IQQ", image, header + 4)
        if kind == SHT_NOBITS and not flags & SHF_TLS:
            struct.pack_into("<Q", image, header + 32, start + room - address)
    return start


def main(path: str) -> None:
    image = bytearray(Path(path).read_bytes())
    types = [int(found, 16) for found in re.findall(TYPES, binutil("nm", "-S", path), re.M)]
    assert len(types) == 3, types
    start = grow_bss(image, len(types) * NEW_SIZE)

    def shift(address: int) -> int:
        for number, old in enumerate(types):
            if old <= address < old + OLD_SIZE:
                return start + number * NEW_SIZE - old
        return 0

    addends = re.findall(r"R_X86_64_RELATIVE +(\w+)", binutil("readelf", "-rW", path))
    assert not any(shift(int(addend, 16)) for addend in addends), "data points at a type"

    moved = set()
    code = binutil("objdump", "-d", "--no-show-raw-insn", path)
    for place, operation, target in re.findall(r"^ +(\w+):\t(\w+) .*%rip.*# (\w+)", code, re.M):
        at, address = int(place, 16), int(target, 16)  # code lies in the file at its address
        if distance := shift(address):
            (displacement,) = struct.unpack_from("<i", image, at + 3)
            assert operation == "lea" and at + 7 + displacement == address, place
            struct.pack_into("<i", image, at + 3, displacement + distance)
            moved.add(address)
    assert moved == set(types), moved
    Path(path).write_bytes(image)


if __name__ == "__main__":
    main(sys.argv[1])
