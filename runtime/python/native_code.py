"""The runtime's own library, compiled from native/."""

import ctypes
import os

from .paths import IS_WINDOWS

MYPY = False
if MYPY:
    from typing import Any

# On Linux, CNTK has loaded it by now.
LIBRARY = ctypes.CDLL("cntk-runtime.dll" if IS_WINDOWS else "libcntk-runtime.so")  # type: Any
DLLS_THAT_IT_CALLS = ("Cntk.Core-2.7.dll", "Cntk.Math-2.7.dll")


def pointer_to(swig_object):
    # type: (Any) -> Any
    """For a function, a trainer or a source, it leads to a shared pointer to the C++ object."""
    return ctypes.c_void_p(int(swig_object.this))


def keeping_the_gil(name, count, result):
    # type: (str, int, Any) -> Any
    """Gives a function of the Linux library that takes that many of Python's objects."""
    function = getattr(ctypes.PyDLL("libcntk-runtime.so"), name)
    function.argtypes, function.restype = [ctypes.py_object] * count, result
    return function


def _take_over_on_windows():
    # type: () -> None
    """See native/abi/windows/original.h."""
    for name in DLLS_THAT_IT_CALLS:
        ctypes.CDLL(name)
    LIBRARY.cntk_env_install.restype = ctypes.c_char_p
    refused = LIBRARY.cntk_env_install()
    if refused:
        raise ImportError(
            "%s is not the one of this environment's libcntk, or Windows does not let it be "
            "mended; `cntk-env doctor` tells which is loaded" % refused.decode()
        )
    LIBRARY.cntk_env_limit_threads()


def start():
    # type: () -> None
    if IS_WINDOWS:
        _take_over_on_windows()
    LIBRARY.cntk_env_knows_instructions.restype = ctypes.c_bool
    if not LIBRARY.cntk_env_knows_instructions():
        given = os.environ.get("CNTK_ENV_INSTRUCTIONS")
        raise ImportError("CNTK_ENV_INSTRUCTIONS is %r; it can be AVX512, AVX2 or SSE4_2" % given)
