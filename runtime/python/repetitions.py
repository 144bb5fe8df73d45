"""A small network's prediction is repeated for the next array of the same shape.

See native/takeovers/linux/repetitions.cpp.
"""

import ctypes

import numpy

from .arrays import is_plain
from .native_code import keeping_the_gil
from .paths import IS_WINDOWS

MYPY = False
if MYPY:
    from typing import Any

if not IS_WINDOWS:
    _note = keeping_the_gil("cntk_env_note_prediction", 2, ctypes.py_object)
    _repeat = keeping_the_gil("cntk_env_repeat_prediction", 3, ctypes.c_int)


def note(predict, arguments):
    # type: (Any, Any) -> Any
    """Makes the prediction. Gives what a Repetition needs, or None if there can be none."""
    return predict(*arguments) if IS_WINDOWS else _note(predict, arguments)


def _key_and_array(arguments):
    # type: (Any) -> Any
    is_single = type(arguments) is dict and len(arguments) == 1
    return next(iter(arguments.items())) if is_single else (None, arguments)


def is_one_array(arguments):
    # type: (Any) -> bool
    return type(_key_and_array(arguments)[1]) is numpy.ndarray


class Repetition(object):
    def __init__(self, noted, arguments, result):
        # type: (Any, Any, Any) -> None
        self.noted, self.result_shape = noted, result.shape
        self.key, array = _key_and_array(arguments)
        self.form = array.shape, array.dtype

    def result_for(self, arguments):
        # type: (Any) -> Any
        """Gives None if the prediction must go the usual way."""
        key, array = _key_and_array(arguments)
        if key is not self.key or type(array) is not numpy.ndarray:
            return None
        if (array.shape, array.dtype) != self.form or not is_plain(array):
            return None
        result = numpy.empty(self.result_shape, numpy.float32)
        return result if _repeat(self.noted, array, result) else None
