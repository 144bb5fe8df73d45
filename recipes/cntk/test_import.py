"""CNTK computes, takes integer data, and leaves the process's variables alone."""

import os
import sys

import cntk
import numpy

assert cntk.__version__ == sys.argv[1]
assert "LD_LIBRARY_PATH" not in os.environ
assert "pip" not in sys.modules

x = cntk.input_variable((2.0,))  # a float, as `4 / 2` gives
for dtype in ("float32", "int32", "int64", "uint8"):
    assert (x * 2).eval({x: numpy.array([[1, 2]], dtype)}).tolist() == [[2, 4]]

# A static type of the extension's, called as Python 3.8 and later call any type.
try:
    type(cntk.cpu().this)()
except TypeError:
    pass
