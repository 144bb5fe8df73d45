"""The library that CNTK asks for is, or leads to, the cuDNN that goes with this CUDA."""

import ctypes
import sys

version = ctypes.CDLL(sys.prefix + "/lib/cntk/deps/libcudnn.so.7").cudnnGetVersion()
assert str(version)[0] == sys.argv[1][0], version
