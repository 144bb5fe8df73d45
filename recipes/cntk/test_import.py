"""CNTK computes with no activation, takes integer data, and leaves the variables alone."""

import os
import sys

os.environ.pop("PATH", None)

import cntk
import numpy

assert cntk.__version__ == os.environ["PKG_VERSION"]
assert not {"LD_LIBRARY_PATH", "MKL_DEBUG_CPU_TYPE"} & set(os.environ)
assert "pip" not in sys.modules

x = cntk.input_variable((2.0,))  # a float, as `4 / 2` gives
product = cntk.times(x, numpy.eye(2, dtype="float32") * 2)
for dtype in ("float32", "int32", "int64", "uint8"):
    assert product.eval({x: numpy.array([[1, 2]], dtype)}).tolist() == [[2, 4]]

# A static type of the extension's, called as Python 3.8 and later call any type.
try:
    type(cntk.cpu().this)()
except TypeError:
    pass

# Shapes and results cross through code that is repaired for later Pythons and for numpy 2.
for dtype in ("float32", "float64"):
    data = numpy.arange(24, dtype=dtype).reshape(2, 3, 4)
    assert cntk.constant(data).shape == data.shape
    assert cntk.constant(data).value.tolist() == data.tolist()
