"""Each library loads with no driver, and is of the CUDA version that the package claims."""

import ctypes
import os
import sys

MAJOR_VERSION = 0
version = os.environ["PKG_VERSION"]
pattern = r"{}\Library\lib\cntk\deps\{}64_" + version.replace(".", "") + ".dll"
for name in ("cublas", "curand", "cusparse"):
    library, major = ctypes.CDLL(pattern.format(sys.prefix, name)), ctypes.c_int()
    assert getattr(library, name + "GetProperty")(MAJOR_VERSION, ctypes.byref(major)) == 0
    assert major.value == int(version.split(".")[0]), (name, major.value)

runtime = ctypes.CDLL(pattern.format(sys.prefix, "cudart"))
runtime.cudaGetErrorName.restype = ctypes.c_char_p
assert runtime.cudaGetErrorName(0) == b"cudaSuccess"
