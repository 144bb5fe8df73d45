"""Each library loads with no driver, and is of the CUDA version that the package claims."""

import ctypes
import os
import sys

version = os.environ["PKG_VERSION"]
pattern = sys.prefix + "/lib/cntk/deps/lib%s.so." + version
if sys.platform == "win32":
    pattern = sys.prefix + r"\Library\lib\cntk\deps\%s64_" + version.replace(".", "") + ".dll"

MAJOR_VERSION = 0
for name in ("cublas", "curand", "cusparse"):
    library = ctypes.CDLL(pattern % name)
    major = ctypes.c_int()
    assert getattr(library, name + "GetProperty")(MAJOR_VERSION, ctypes.byref(major)) == 0
    assert major.value == int(version.split(".")[0]), (name, major.value)

runtime = ctypes.CDLL(pattern % "cudart")
runtime.cudaGetErrorName.restype = ctypes.c_char_p
assert runtime.cudaGetErrorName(0) == b"cudaSuccess"
