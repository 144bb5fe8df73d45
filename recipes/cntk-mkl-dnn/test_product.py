"""MKLML multiplies two matrices."""

import os
import sys
from ctypes import CDLL, c_float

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
