"""Tells how two observations differ: arrays, errors, model files, and containers of those."""

import re

import numpy

from cntk_env.models import dictionary

TOLERANCES = {2: 2e-3, 4: 2e-5, 8: 1e-10}  # by a number's size in bytes
NUMBERED_NAME = re.compile(r"(?<=[A-Za-z])\d+")


def restored(value):
    """Undoes worker.portable."""
    if isinstance(value, dict) and "array" in value:
        return numpy.frombuffer(value["array"], value["dtype"]).reshape(value["shape"])
    if isinstance(value, dict):
        return {key: restored(each) for key, each in value.items()}
    return [restored(each) for each in value] if isinstance(value, list) else value


def is_error(value):
    return isinstance(value, dict) and "error" in value and "message" in value


def _content(value, numbers):
    """CNTK numbers its nodes as they are made. Here they are numbered as they are met."""
    if isinstance(value, dictionary.Array):
        return [list(value.shape), numpy.frombuffer(value.data, value.stored_as)]
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: NUMBERED_NAME.sub("", key))
        return [[_content(key, numbers), _content(value[key], numbers)] for key in keys]
    if isinstance(value, list):
        return [_content(each, numbers) for each in value]
    if isinstance(value, str):
        return NUMBERED_NAME.sub(lambda n: str(numbers.setdefault(n[0], len(numbers))), value)
    return repr(value)


def _between_arrays(found, right, closeness, looseness, floor):
    if found.shape != right.shape:
        return f"the shape is {found.shape}, not {right.shape}"
    is_finite = numpy.isfinite(right)
    sizes = abs(numpy.where(is_finite, right, 0))
    scale = sizes + 1e-30 if closeness == "relative" else sizes.max(initial=0) + floor
    allowed = TOLERANCES[found.dtype.itemsize] * looseness * scale * (closeness != "exact")
    with numpy.errstate(invalid="ignore"):
        is_same = (found == right) | (numpy.isnan(found) & numpy.isnan(right))
        wrong = numpy.flatnonzero(~(is_same | (abs(found - right) <= allowed)))
    if not len(wrong):
        return None
    first = f"{found.flat[wrong[0]]!r} for {right.flat[wrong[0]]!r} at {wrong[0]}"
    return f"{len(wrong)} of {found.size} numbers differ, such as {first}"


def _between_errors(found, right):
    """Ours may be of a narrower class, and may add to the message."""
    wanted, said = (NUMBERED_NAME.sub("", each["message"]) for each in (right, found))
    if right["error"][0] not in found["error"] or wanted not in said:
        return f"the error is {found['error'][0]}: {said}, not {right['error'][0]}: {wanted}"
    return None


def difference(found, right, closeness=None, looseness=1, floor=1):
    """Returns None if there is none beyond rounding. The floor is the size of a usual number."""
    if isinstance(found, numpy.ndarray) and isinstance(right, numpy.ndarray):
        return _between_arrays(found, right, closeness, looseness, floor)
    if is_error(found) and is_error(right):
        return _between_errors(found, right)
    if isinstance(found, dict) and isinstance(right, dict) and found.keys() == right.keys():
        if found.get("model file"):
            files = (dictionary.read(memoryview(x["model file"])) for x in (found, right))
            return difference(*(_content(each, {}) for each in files))
        pairs = [(key, found[key], right[key]) for key in found]
    elif isinstance(found, list) and isinstance(right, list) and len(found) == len(right):
        pairs = list(zip(range(len(found)), found, right, strict=True))
    else:
        is_same = type(found) is type(right) and found == right
        return None if is_same else f"{found!r:.300} is not {right!r:.300}"
    each = ((key, difference(a, b, closeness, looseness, floor)) for key, a, b in pairs)
    return "; ".join(f"[{key}] {why}" for key, why in each if why)[:3000] or None
