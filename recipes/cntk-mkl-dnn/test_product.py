"""MKLML multiplies two matrices, and so does oneDNN."""

import os
import sys
from ctypes import CDLL, c_char, c_float, c_long

ROW_MAJOR, PLAIN = 101, 111
Matrix = c_float * 4

if sys.platform == "win32":
    os.environ["PATH"] = r"{0}\deps;{0}\fallback".format(sys.prefix + r"\Library\lib\cntk")
    mkl = CDLL("mklml")
else:  # MKLML has no RUNPATH, and may not be given one: whoever links it loads its OpenMP first
    CDLL(sys.prefix + "/lib/cntk/deps/libiomp5.so")
    mkl = CDLL(sys.prefix + "/lib/cntk/deps/libmklml_intel.so")
a, b, c = Matrix(1, 2, 3, 4), Matrix(5, 6, 7, 8), Matrix()
mkl.cblas_sgemm(ROW_MAJOR, PLAIN, PLAIN, 2, 2, 2, c_float(1), a, 2, b, 2, c_float(0), c, 2)
assert list(c) == [19, 22, 43, 50], list(c)

if sys.platform != "win32":
    dnnl = CDLL(sys.prefix + "/lib/cntk/deps/libcntk-dnnl.so.3")
    as_it_is, n, d = c_char(b"N"), c_long(2), Matrix()
    dnnl.dnnl_sgemm(as_it_is, as_it_is, n, n, n, c_float(1), a, n, b, n, c_float(0), d, n)
    assert list(d) == list(c), list(d)
