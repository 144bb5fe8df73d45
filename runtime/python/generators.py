"""Knows how far each random operation of a trainer has drawn, so that it can go on from there.

CNTK's checkpoints leave out those inside a layer, and a validation draws from the same generators
as the training. native/takeovers/generators.cpp fills the table in, and says what its columns are.
"""

import ctypes
import re

import _cntk_py
import cntk
import numpy

from . import seeds
from .native_code import LIBRARY

MYPY = False
if MYPY:
    from typing import Any, Dict

NODE, STATE, IS_TO_BE_RESTORED, COLUMNS = 0, slice(1, 4), 4, 5


def _table_of(trainer):
    # type: (Any) -> Any
    if "_generators" not in vars(trainer):
        functions = seeds.random_functions(trainer)
        table = numpy.zeros((len(functions), COLUMNS), numpy.uint64)
        for row, function in zip(table, functions):
            row[NODE] = int(re.findall("[0-9]+", _cntk_py.Function_uid(function))[0])
        vars(trainer)["_generators"] = table
        if functions:
            place = ctypes.c_void_p(table.ctypes.data), ctypes.c_size_t(len(table))
            vars(trainer)["_place_of_generators"] = place
    return vars(trainer)["_generators"]


def noting(original, trainer, *arguments):
    # type: (Any, Any, Any) -> Any
    if not len(_table_of(trainer)):
        return original(trainer, *arguments)
    try:
        LIBRARY.cntk_env_note_generators(*vars(trainer)["_place_of_generators"])
        return original(trainer, *arguments)
    finally:
        LIBRARY.cntk_env_note_generators(None, None)


def set_back(trainer):
    # type: (Any) -> None
    """The next step will go on from the last one, whatever is drawn in between."""
    _table_of(trainer)[:, IS_TO_BE_RESTORED] = 1


def state_of(trainer):
    # type: (Any) -> Dict[str, Any]
    """A checkpoint has no arrays of such large integers, so they are written out."""
    rows = [" ".join(map(str, row)) for row in _table_of(trainer)[:, STATE]]
    return {"generators": rows, "rank": cntk.Communicator.rank()} if rows else {}


def restore(trainer, state):
    # type: (Any, Dict[str, Any]) -> None
    """A worker that is new gets the first one's state, but must draw numbers of its own."""
    table, rows = _table_of(trainer), state.get("generators", [])
    if rows and len(rows) == len(table) and state["rank"] == cntk.Communicator.rank():
        table[:, STATE] = numpy.array([list(map(int, row.split())) for row in rows], table.dtype)
        set_back(trainer)
