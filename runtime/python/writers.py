"""`eval` works without the GIL, and so whatever changes weights waits for it to end.

native/takeovers/linux/gil.cpp keeps the count. On Windows, `eval` keeps the GIL.
"""

import atexit
import ctypes

from .native_code import keeping_the_gil
from .paths import IS_WINDOWS

MYPY = False
if MYPY:
    from typing import Any

if not IS_WINDOWS:
    _call = keeping_the_gil("cntk_env_call_as_writer", 2, ctypes.py_object)
    # A daemon thread may be in a pass when Python ends.
    atexit.register(keeping_the_gil("cntk_env_keep_the_gil", 0, None))


def alone(original, *arguments):
    # type: (Any, Any) -> Any
    return original(*arguments) if IS_WINDOWS else _call(original, arguments)
