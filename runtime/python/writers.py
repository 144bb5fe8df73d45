"""`eval` works without the GIL, and so whatever changes weights waits for it to end.

native/takeovers/linux/gil.cpp keeps the count. On Windows, `eval` keeps the GIL.
"""

import atexit
import ctypes

from .paths import IS_WINDOWS

MYPY = False
if MYPY:
    from typing import Any

if not IS_WINDOWS:
    _library = ctypes.PyDLL("libcntk-runtime.so")  # whose calls keep the GIL
    _call = _library.cntk_env_call_as_writer
    _call.argtypes, _call.restype = [ctypes.py_object, ctypes.py_object], ctypes.py_object
    atexit.register(_library.cntk_env_keep_the_gil)  # a daemon thread may be in a pass


def alone(original, *arguments):
    # type: (Any, Any) -> Any
    return original(*arguments) if IS_WINDOWS else _call(original, arguments)
