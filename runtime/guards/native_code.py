"""The guards' own library, compiled from native/."""

import ctypes

MYPY = False
if MYPY:
    from typing import Any


def library():
    # type: () -> Any
    """CNTK has loaded it by now. Windows has none."""
    try:
        return ctypes.CDLL("libcntk-guards.so")
    except OSError:
        return None
