"""Between the arrays of a model file and numpy's."""

from typing import Any

import numpy

from cntk_env.models.dictionary import FLOAT32, FLOAT64, Array, Shape


def as_numpy(array: Array) -> Any:
    return numpy.frombuffer(array.data, array.stored_as).reshape(array.shape[::-1])


def from_numpy(values: Any) -> Array:
    data_type = FLOAT64 if values.dtype == "float64" else FLOAT32
    return Array(data_type, Shape(values.shape[::-1]), memoryview(values.tobytes()))


def holds_only(array: Array | None, number: float) -> bool:
    """A value that is computed has no array, and may hold anything."""
    return array is not None and bool((as_numpy(array) == number).all())
