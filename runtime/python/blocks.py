"""Mends a block's body when its operands' shapes become known. See native/takeovers/blocks.cpp.

A mend gets the function at the root of the body. It returns None to leave that, or else a new body
and the pairs of its placeholders and their operands. It must make nothing while it only looks,
since CNTK numbers all that is made, and scripts find nodes by those numbers.
"""

import ctypes

import cntk
from cntk import cntk_py

from .native_code import LIBRARY, pointer_to

MYPY = False
if MYPY:
    from typing import Any, Dict

INSPECTOR = ctypes.CFUNCTYPE(None, ctypes.c_wchar_p, ctypes.c_void_p)
UNKNOWN_SHAPE = (-2,)
_mends = {}  # type: Dict[str, Any]


def _empty_variable():
    # type: () -> Any
    variable = cntk_py.Variable()
    variable.__class__ = cntk.Variable
    return variable


def operand_of(variable):
    # type: (Any) -> Any
    """Gives what a placeholder of a body stands for. Any other variable stands for itself."""
    operand = _empty_variable()
    is_mapped = variable.is_placeholder and LIBRARY.cntk_env_operand_of(
        pointer_to(variable), pointer_to(operand)
    )
    return operand if is_mapped else variable


def is_sparse(variable):
    # type: (Any) -> bool
    """A block inside another gets a placeholder, which does not tell."""
    operand = operand_of(variable)
    return bool(variable.is_sparse if operand is variable else is_sparse(operand))


def owner_named(operation, variable):
    # type: (str, Any) -> Any
    is_its = variable.is_output and variable.owner.op_name == operation
    return variable.owner if is_its else None


def made(operation, *arguments):
    # type: (Any, Any) -> Any
    """Gives the operation's output, by which a mend must pass it on.

    The extension turns only one function into a variable at a time, and may be doing so just now.
    """
    return operation(*arguments).output


def _mend(operation, block):
    # type: (str, Any) -> None
    output = _empty_variable()
    LIBRARY.cntk_env_output_of_body(block, pointer_to(output))
    mended = _mends[operation](output.owner) if operation in _mends else None
    if mended:
        body, pairs = mended
        pointers = [pointer_to(variable) for pair in pairs for variable in pair]
        array = (ctypes.c_void_p * len(pointers))(*pointers)
        LIBRARY.cntk_env_replace_body(block, pointer_to(body), array, ctypes.c_size_t(len(pairs)))


def _inspect(operation, block):
    # type: (str, int) -> None
    try:
        _mend(operation, ctypes.c_void_p(block))
    except BaseException as error:  # CNTK raises it again
        LIBRARY.cntk_env_refuse_block((str(error) or repr(error)).encode("ascii", "replace"))


_inspector = INSPECTOR(_inspect)


def stop_mending():
    # type: () -> None
    """`cntk-env model` asks about the nodes inside a file's blocks, which must then stay."""
    _mends.clear()


def inspect_with(mends):
    # type: (Dict[str, Any]) -> None
    _mends.update(mends)
    LIBRARY.cntk_env_operand_of.restype = ctypes.c_bool
    for operation in mends:
        LIBRARY.cntk_env_inspect_blocks(ctypes.c_wchar_p(operation), _inspector)
