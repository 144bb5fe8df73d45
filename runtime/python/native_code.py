"""The runtime's own library, compiled from native/."""

import ctypes
import os

MYPY = False
if MYPY:
    from typing import Any

try:  # CNTK has loaded it by now
    LIBRARY = ctypes.CDLL("libcntk-runtime.so")  # type: Any
except OSError:  # Windows has none
    LIBRARY = None


def pointer_to(swig_object):
    # type: (Any) -> Any
    """For a function, a trainer or a source, it leads to a shared pointer to the C++ object."""
    return ctypes.c_void_p(int(swig_object.this))


def require_known_settings():
    # type: () -> None
    LIBRARY.cntk_env_knows_instructions.restype = ctypes.c_bool
    if not LIBRARY.cntk_env_knows_instructions():
        given = os.environ.get("CNTK_ENV_INSTRUCTIONS")
        raise ImportError("CNTK_ENV_INSTRUCTIONS is %r; it can be AVX512, AVX2 or SSE4_2" % given)
