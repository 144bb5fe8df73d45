"""Rearranges weights at export, so that a runtime finds them as each layer needs them."""

from collections.abc import Callable
from typing import Any

import numpy
from onnx import helper


def _reshape(x: Any, sizes: Any) -> Any:
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(sizes)])


def _slice(x: Any, starts: Any, ends: Any, axes: Any, steps: Any) -> Any:
    places = [slice(None)] * x.ndim
    for axis, *limits in zip(axes, starts, ends, steps, strict=True):
        places[axis] = slice(*limits)
    return x[tuple(places)]


# Each takes the operands and the attributes of ONNX's operator of that name.
REARRANGEMENTS: dict[str, Callable[..., Any]] = {
    "Reshape": _reshape,
    "Slice": _slice,
    "Transpose": lambda x, perm: x.transpose(perm),
    "Squeeze": lambda x, axes: x.squeeze(tuple(axes)),
    "Unsqueeze": lambda x, axes: numpy.expand_dims(x, tuple(axes)),
    "Concat": lambda *parts, axis: numpy.concatenate(parts, axis),
    "Gather": lambda x, places, axis=0: numpy.asarray(x.take(places, axis)),
    "Cast": lambda x, to: x.astype(helper.tensor_dtype_to_np_dtype(to)),
}
