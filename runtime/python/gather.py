"""Along any axis but the first, CNTK's gather puts the axes right only for a vector of indices."""

import cntk
from cntk import cntk_py
from cntk.internal import map_if_possible

from . import model_files
from .blocks import UNKNOWN_SHAPE, made, operand_of, owner_named

MYPY = False
if MYPY:
    from typing import Any

AS_SAVED = "as_it_was_saved"  # the name of a body that must stay as it is


def _place_of(index, table):
    # type: (int, Any) -> int
    """C++ counts the axes from the other end."""
    return (-1 - index) % len(table.shape)


def with_axes_in_order(original, indices, table, *more):
    # type: (Any, Any, Any, Any) -> Any
    """This serves where all the sizes are known at the call, and `mend` elsewhere."""
    if len(more) < 2 or len(indices.shape) == 1 or min(indices.shape + table.shape + (1,)) < 1:
        return original(indices, table, *more)
    axis, name = more
    place = _place_of(axis.static_axis_index(), table)
    if not place:
        return original(indices, table, cntk_py.Axis(-1), name)
    gathered = original(cntk.reshape(indices, (-1,)), table, axis, "")
    map_if_possible(gathered)
    shape = table.shape[:place] + indices.shape + table.shape[place + 1 :]
    return cntk.reshape(gathered, shape, name=name)


def mend(root):
    # type: (Any) -> Any
    """CNTK's body swaps the axis with the first, gathers, and swaps them back."""
    inner = root.op_name == "TransposeAxes" and owner_named("Gather", root.inputs[0])
    if not inner:
        return None
    # CNTK 2.5.1 lists the indices first, and later releases list them last.
    given_indices, swapped = sorted(inner.inputs, key=lambda variable: variable.is_output)
    swap = owner_named("TransposeAxes", swapped)
    if not swap or "axis2" not in swap.attributes:
        return None
    indices, table = operand_of(given_indices), operand_of(swap.inputs[0])
    if len(indices.shape) == 1 or table.shape == UNKNOWN_SHAPE:
        return None
    if model_files.is_loading() and not root.name:  # later weights were trained on that order
        root.set_name(AS_SAVED)
    if root.name == AS_SAVED:
        return None
    place, count = _place_of(swap.attributes["axis2"][-1], table), len(indices.shape)
    before, after = list(range(place)), list(range(place + 1, len(table.shape)))
    own_indices, own_table = cntk.placeholder(), cntk.placeholder()
    gathered = made(
        cntk.gather, made(cntk.transpose, own_table, [place] + before + after), own_indices
    )
    order = [count + n for n in before] + list(range(count)) + [count - 1 + n for n in after]
    pairs = [(own_indices, indices), (own_table, table)]
    if inner.inputs[0] == given_indices:  # a clone matches the operands by their order
        pairs.reverse()
    return cntk.transpose(gathered, order), pairs
