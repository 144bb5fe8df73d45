"""Measures how a value differs between two runs, and whether they tell it from a constant."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy

LEAST_PROBABILITY = 1e-30  # below this, float32 soon has no digits left
CLEARLY = 10  # a value must vary by this many times the difference that is allowed

View = Callable[[Any], Any]


def as_it_is(array: Any) -> Any:
    return array


def logarithm(array: Any) -> Any:
    """Probabilities are also compared in this view, so that the small ones count too."""
    return numpy.log(numpy.maximum(array, LEAST_PROBABILITY))


def fitted(right: Any, found: Any, is_padded: bool) -> Any:
    """Gives CNTK's array the shape of the other. If that cannot be, it is returned as it is.

    CNTK adds and drops axes of size 1, and pads a batch only up to its longest sequence.
    """
    right = right.astype("float64")
    if is_padded and right.ndim > 1 and right.shape[1] < found.shape[1]:
        after = [0, found.shape[1] - right.shape[1], *[0] * (right.ndim - 2)]
        right = numpy.pad(right, [(0, size) for size in after])
    is_alike = numpy.squeeze(found).shape == numpy.squeeze(right).shape
    return right.reshape(found.shape) if is_alike else right


def difference(one: Any, other: Any) -> float:
    """NaN is equal only to NaN."""
    if one.shape != other.shape:
        return math.inf
    differ = (one != other) & ~(numpy.isnan(one) & numpy.isnan(other))
    gaps = abs(one[differ] - other[differ])
    return float(numpy.nan_to_num(gaps, nan=math.inf, posinf=math.inf).max(initial=0))


def spread(alike: list[Any]) -> float:
    """Gives the most by which one number differs between these arrays."""
    stacked = numpy.array(alike)
    finite = numpy.where(numpy.isfinite(stacked), stacked, stacked[0])
    return float(numpy.nan_to_num(finite.max(0) - finite.min(0)).max(initial=0))


@dataclass(frozen=True)
class Measure:
    """Of one value in one view, over the batches of one kind."""

    difference: float  # between CNTK and the exported file
    allowed: float
    spread: float  # between CNTK's answers for different inputs

    @property
    def agrees(self) -> bool:
        return self.difference <= self.allowed

    @property
    def is_telling(self) -> bool:
        return self.spread > CLEARLY * self.allowed


@dataclass(frozen=True)
class Answers:
    """What one batch gave for one value."""

    found: Any
    right: Any
    shaken: Any  # see Target.run_shaken
    layout: str | None  # the batch's


def largest_of(arrays: Iterable[Any]) -> float:
    return max((float(abs(x[numpy.isfinite(x)]).max(initial=0)) for x in arrays), default=0)


def measure(
    every: list[Answers], view: View, tolerance: float, least: float, has_batch: bool
) -> Measure:
    """The tolerance is a part of the largest value, or of `least` if that is more."""
    rights = [view(each.right) for each in every]
    worst = max(difference(view(each.found), view(each.right)) for each in every)
    moves = (difference(view(each.found), view(each.shaken)) for each in every)
    moved = max((each for each in moves if each < math.inf), default=0)
    largest = max(largest_of(rights), 1 if view is logarithm else least)
    alike = defaultdict(list)
    for each, right in zip(every, rights, strict=True):
        if not has_batch:
            alike[str(right.shape)].append(right)
        elif each.layout:
            alike[f"{each.layout} {right.shape[1:]}"].extend(right)
    return Measure(worst, tolerance * largest + moved, max(map(spread, alike.values()), default=0))
