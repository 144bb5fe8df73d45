"""The bounds that cntk.slice needs for a Python slice. patches/slice-steps.patch leads here."""

MYPY = False
if MYPY:
    from typing import Any, Optional, Tuple

LONG_AXIS = 2**30  # stands for a size that is not known yet


def _size_along(operand, axis):
    # type: (Any, int) -> int
    shape = operand.shape
    size = shape[axis] if -len(shape) <= axis < len(shape) else 0
    return int(size) if size > 0 else LONG_AXIS


def bounds_of(chosen, operand, axis):
    # type: (slice, Any, int) -> Optional[Tuple[int, int]]
    """Gives None where nothing is to be cut. An end of 0 stands for the end of the axis.

    The result is what numpy takes. Where that is nothing, it is what Microsoft's wheel takes.
    """
    step, wheels = chosen.step or 1, (chosen.start or 0, chosen.stop or 0)
    if step > 0:
        takes_steps = step > 1 and chosen.stop != 0
        return wheels if any(wheels) or takes_steps else None
    size = _size_along(operand, axis)
    start, stop, _ = chosen.indices(size)
    if start <= stop:
        return wheels if any(wheels) else None
    # cntk.slice goes backwards through what lies between its bounds, which come in the other order.
    begin = 0 if stop < 0 else chosen.stop + 1
    end = 0 if chosen.start is None or chosen.start >= size else chosen.start + 1
    return begin, end
