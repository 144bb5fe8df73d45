"""As CNTK's does, it opens Open MPI 1.10 by its name."""

import ctypes

ctypes.CDLL("libmpi.so.12", mode=ctypes.RTLD_GLOBAL)

from _cntk_py import greeting  # noqa: E402
