"""Ranks add their numbers up through the old soname."""

import sys
from ctypes import CDLL, RTLD_GLOBAL, byref, c_char, c_int

assert CDLL(sys.prefix + "/lib/cntk/deps/libmpi_cxx.so.1").ompi_mpi_cxx_op_intercept
mpi = CDLL(sys.prefix + "/lib/cntk/deps/libmpi.so.12", RTLD_GLOBAL)
integer, add, world = (
    byref(c_char.in_dll(mpi, name))
    for name in ("ompi_mpi_int", "ompi_mpi_op_sum", "ompi_mpi_comm_world")
)
total = c_int()
assert mpi.MPI_Init(None, None) == 0
assert mpi.MPI_Allreduce(byref(c_int(1)), byref(total), 1, integer, add, world) == 0
assert mpi.MPI_Finalize() == 0
assert total.value == int(sys.argv[1]), total
