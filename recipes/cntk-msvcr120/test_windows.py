"""The forwarded functions answer."""

import ctypes
import sys

runtime = ctypes.CDLL(sys.prefix + r"\Library\lib\cntk\fallback\msvcr120.dll")
runtime.sqrt.restype = ctypes.c_double
assert runtime.sqrt(ctypes.c_double(6.25)) == 2.5
assert runtime._stricmp(b"CNTK", b"cntk") == 0
