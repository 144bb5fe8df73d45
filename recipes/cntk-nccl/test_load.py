"""NCCL loads with no driver, answers, and is the version that the package claims."""

import ctypes
import sys
from pathlib import Path

library = Path(sys.prefix, "lib/cntk/deps/libnccl.so.2")
nccl = ctypes.CDLL(str(library))
nccl.ncclGetErrorString.restype = ctypes.c_char_p
assert nccl.ncclGetErrorString(0) == b"no error"
# ncclGetVersion came only with 2.3.
assert f"NCCL version {sys.argv[1]}+".encode() in library.read_bytes()
