"""CNTK computes with no activation, takes integer data, and leaves MKL's variables alone."""

import os
import sys

os.environ["PATH"] = ""

import cntk
import numpy

assert cntk.__version__ == os.environ["PKG_VERSION"]
assert not {"LD_LIBRARY_PATH", "MKL_DEBUG_CPU_TYPE"} & set(os.environ)
assert "pip" not in sys.modules

x = cntk.input_variable(2)
product = cntk.times(x, numpy.eye(2, dtype="float32") * 2)
for dtype in ("float32", "int32", "int64", "uint8"):
    assert product.eval({x: numpy.array([[1, 2]], dtype)}).tolist() == [[2, 4]]
