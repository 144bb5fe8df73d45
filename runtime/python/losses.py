"""A classifier's loss and error along the last axis, for a sample with several rows.

CNTK takes a matrix product there, which pairs each row with every row's label. Its error also looks
for one maximum in the whole sample. Where the shapes are known at the call, a wrapper builds the
right graph. Where they come later, blocks.py calls the functions whose names start with `mend`.
"""

import functools

import cntk
import numpy
from cntk import cntk_py
from cntk.internal import map_if_possible

from . import model_files
from .blocks import UNKNOWN_SHAPE, is_sparse, made, operand_of, owner_named
from .ties import variables_of

MYPY = False
if MYPY:
    from typing import Any

LOSS, ERROR = "loss", "error"
FOR_DENSE_LABELS = "row_by_row"  # the name of a body that has been mended for those
ONE_CLASS = (
    "the scores have the shape %s, so there is one class along their last axis. "
    "Give the classes' axis, as in axis=0, or reshape the scores to a vector"
)
ONLY_DENSE = "with scores of the shape %s and labels of the shape %s, the labels must be dense"


def _has_several_rows(shape):
    # type: (Any) -> bool
    return any(size != 1 for size in shape[:-1])


def _is_wrong(kind, scores, labels):
    # type: (str, Any, Any) -> bool
    """It takes the two shapes."""
    if not _has_several_rows(scores):
        return False
    if scores[-1] == 1 and not model_files.is_loading():
        raise ValueError(ONE_CLASS % (scores,))
    if scores[-1] == 1 or labels == UNKNOWN_SHAPE or len(labels) > len(scores):
        return False
    return kind == ERROR or _has_several_rows(labels)


def _reduced(reduction, numbers, axis=None, name=""):
    # type: (Any, Any, Any, str) -> Any
    """Along the last axis, by default. It takes one of `cntk_py`'s reductions.

    Those of `cntk` are blocks, and in some recurrences CNTK refuses a block within a block.
    """
    result = reduction(numbers, cntk_py.Axis(0) if axis is None else axis, name)
    map_if_possible(result)
    return result


def _diagonal_of(pairs, scores, labels, name=""):
    # type: (Any, Any, Any, str) -> Any
    """Keeps each row's result for its own label."""
    if not _has_several_rows(labels.shape):
        return pairs
    if len(scores.shape) != 2 or scores.shape[0] < 0 or scores.shape[0] != labels.shape[0]:
        raise ValueError(ONLY_DENSE % (scores.shape, labels.shape))
    typed = scores.output if isinstance(scores, cntk_py.Function) else scores
    dtype = "float64" if typed.get_data_type() == cntk_py.DataType_Double else "float32"
    own = made(
        cntk.element_times, pairs.output, cntk.constant(numpy.eye(scores.shape[0], dtype=dtype))
    )
    return _reduced(cntk_py.reduce_sum, own, name=name)


def _row_by_row(kind, original, scores, labels, *more):
    # type: (str, Any, Any, Any, Any) -> Any
    """The others are perhaps a count of top scores, and then an axis and a name.

    CNTK takes no product when the last axis is counted from the other end.
    """
    is_last = len(more) >= 2 and isinstance(more[-2], cntk_py.Axis) and more[-2] == cntk_py.Axis(0)
    shapes = [getattr(each, "shape", UNKNOWN_SHAPE) for each in (scores, labels)]
    if not is_last or more[:-2] not in ((), (1,)) or not _is_wrong(kind, *shapes):
        return original(scores, labels, *more)
    if labels.is_sparse:  # only the product takes such labels
        pairs = original(scores, labels, *more)
        map_if_possible(pairs)
        return _diagonal_of(pairs, scores, labels, more[-1])
    return original(scores, labels, *more[:-2] + (cntk_py.Axis(-len(scores.shape)), more[-1]))


loss_by_row, error_by_row = (functools.partial(_row_by_row, kind) for kind in (LOSS, ERROR))


def _operands_of_product(root):
    # type: (Any) -> Any
    """Gives the scores and the labels, if this is CNTK's own body for the last axis."""
    product = root.op_name == "Minus" and owner_named("TransposeTimes", root.inputs[1])
    if not product:
        return None
    scores, labels = product.inputs
    scores = scores.owner.inputs[0] if owner_named("Hardmax", scores) else scores
    return operand_of(scores), operand_of(labels)


def _operands_if_sparse_by_now(root):
    # type: (Any) -> Any
    """A placeholder passes for dense, and so the body may have been mended for the wrong kind."""
    inner = variables_of(root) if root.name == FOR_DENSE_LABELS else []
    operands = [operand_of(each) for each in inner if not each.is_output and each.shape]
    operands.sort(key=is_sparse)
    return operands if list(map(is_sparse, operands)) == [False, True] else None


def _maxima_of(z):
    # type: (Any) -> Any
    return made(cntk.equal, z, made(_reduced, cntk_py.reduce_max, z))


def _for_dense_labels(kind, z, y):
    # type: (str, Any, Any) -> Any
    """The error is the share of wrong rows, as CNTK has it along any other axis.

    The scores come first, as among the block's operands. A clone of two constants needs that.
    """
    if kind == LOSS:
        marked = made(_reduced, cntk_py.reduce_sum, made(cntk.element_times, y, z))
        return cntk.minus(made(_reduced, cntk_py.reduce_log_sum, z), marked, FOR_DENSE_LABELS)
    is_missed = made(_reduced, cntk_py.reduce_max, made(cntk.not_equal, _maxima_of(z), y))
    return _reduced(cntk_py.reduce_mean, is_missed, cntk.Axis.all_static_axes(), FOR_DENSE_LABELS)


def _for_sparse_labels(kind, z, y, scores, labels):
    # type: (str, Any, Any, Any, Any) -> Any
    def at_the_label(numbers):
        # type: (Any) -> Any
        return made(_diagonal_of, cntk.times_transpose(numbers, y), scores, labels)

    if kind == LOSS:
        return cntk.minus(made(_reduced, cntk_py.reduce_log_sum, z), at_the_label(z))
    maxima = _maxima_of(z)
    count = made(_reduced, cntk_py.reduce_sum, maxima)
    one = made(cntk.equal, count, count)  # a constant would be float32, whatever the scores become
    has_one = made(cntk.equal, count, one)
    return cntk.minus(one, made(cntk.element_times, at_the_label(maxima), has_one))


def _mend(kind, root):
    # type: (str, Any) -> Any
    operands = _operands_of_product(root) or _operands_if_sparse_by_now(root)
    if not operands or not _is_wrong(kind, operands[0].shape, operands[1].shape):
        return None
    (scores, labels), z, y = operands, cntk.placeholder(), cntk.placeholder()
    if is_sparse(labels):
        return _for_sparse_labels(kind, z, y, scores, labels), [(z, scores), (y, labels)]
    return _for_dense_labels(kind, z, y), [(z, scores), (y, labels)]


mend_loss, mend_error = (functools.partial(_mend, kind) for kind in (LOSS, ERROR))
