"""Each library loads with no driver, and is of the CUDA version that the package claims."""

import ctypes
import sys

version = sys.argv[1]
MAJOR_VERSION = 0
for name in ("cublas", "curand", "cusparse"):
    library = ctypes.CDLL(f"{sys.prefix}/lib/cntk/deps/lib{name}.so.{version}")
    major = ctypes.c_int()
    assert getattr(library, name + "GetProperty")(MAJOR_VERSION, ctypes.byref(major)) == 0
    assert version.startswith(f"{major.value}."), (name, major.value)

runtime = ctypes.CDLL(f"{sys.prefix}/lib/cntk/deps/libcudart.so.{version}")
runtime.cudaGetErrorName.restype = ctypes.c_char_p
assert runtime.cudaGetErrorName(0) == b"cudaSuccess"
