"""The bridge has each function that CNTK imports, and finds each that it calls itself."""

import ctypes
import os
import sys
from pathlib import Path

from elftools.elf.elffile import ELFFile

folder = Path(sys.prefix, "lib/cntk")
paths = [*folder.glob("deps/libcu*.so.*"), folder / "lib/libcntk-nccl.so"]
libraries = [ctypes.CDLL(str(path), os.RTLD_NOW) for path in paths]
missing = [
    x.cntk_bridge_count_missing() for x in libraries if hasattr(x, "cntk_bridge_count_missing")
]
assert missing == [0] * 5, missing

symbols = ELFFile.load_from_path("wheel/cntk/libs/libCntk.Math-2.7.so").get_section_by_name(
    ".dynsym"
)
undefined = [s.name for s in symbols.iter_symbols() if s["st_shndx"] == "SHN_UNDEF"]
imported = [name for name in undefined if name.startswith(("cu", "__cuda", "nccl"))]
assert len(imported) > 150
lacking = [name for name in imported if not any(hasattr(x, name) for x in libraries)]
assert not lacking, lacking

assert ctypes.CDLL(str(folder / "deps/libcudnn.so.7")).cudnnGetVersion() // 10000 == 9
