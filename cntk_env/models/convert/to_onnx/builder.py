"""Adds to a graph what many translations need: sizes, changes of shape, and the ends of sequences.

Every tensor has CNTK's dynamic axes first: the batch, and then the time of a sequence.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy

from cntk_env.models.convert.call import Rules, Value
from cntk_env.models.convert.to_onnx.graph import Dim, Graph, Size

END = 2**31 - 1  # past the end of any axis. OpenCV takes no larger number


def product(sizes: Sequence[Dim]) -> Dim:
    return math.prod(sizes)


class Builder(Graph):
    def __init__(self, operator_set: int) -> None:
        super().__init__(operator_set)
        # By the name of a tensor:
        self.ids: dict[str, str] = {}  # where the 1 stands in each row, or -1 if there is none
        self.folded: dict[str, str] = {}  # the same sequences, with their steps as one long batch
        self.timed: dict[str, str] = {}  # for some lengths, a tensor with that batch and time
        self._unreshaped: dict[str, tuple[str, int]] = {}  # its source, and the axes kept in front

    def size(self, given: Any, axis: int) -> Size:
        if isinstance(given, Value) and given.lengths and axis < given.lead == 2:
            given = self.timed.setdefault(given.lengths, given.name)
        return Size(self, self.shape(given, axis, axis + 1))

    def dynamic_sizes(self, value: Value) -> list[Dim]:
        return [self.size(value, axis) for axis in range(value.lead)]

    def sizes(self, value: Value) -> list[Dim]:
        """Gives those of one sample."""
        return [size or self.size(value, value.lead + n) for n, size in enumerate(value.shape)]

    def reshape(self, given: Any, lead: int, sizes: Sequence[Dim]) -> str:
        """It keeps that many axes in front as they are."""
        if isinstance(given, Value) and (given.lead, given.shape) == (lead, tuple(sizes)):
            return given.name
        source = self.tensor(given)
        if source in self._unreshaped and self._unreshaped[source][1] == lead:
            source = self._unreshaped[source][0]
        if lead == len(sizes) == 1:
            name = self.op("Flatten", source)
        else:
            name = self.op("Reshape", source, [0] * lead + [*sizes])
        self._unreshaped[name] = source, lead
        return name

    def flat(self, value: Value) -> str:
        """Makes a vector of each sample."""
        if value.rank == 1:
            return value.name
        if not value.rank:
            return self.unsqueeze(value, [value.lead])
        return self.reshape(value, value.lead, [product(self.sizes(value))])

    def unsqueeze(self, given: Any, axes: Sequence[int]) -> str:
        return self.op("Unsqueeze", given, [*axes]) if axes else self.tensor(given)

    def squeeze(self, given: Any, axes: Sequence[int]) -> str:
        return self.op("Squeeze", given, [*axes]) if axes else self.tensor(given)

    def slice(self, given: Any, axis: int, start: Dim, end: Dim, step: int = 1) -> str:
        return self.op("Slice", given, [start], [end], [axis], [step])

    def pad(self, given: Any, pads: list[Dim], filling: float = 0) -> str:
        """OpenCV takes no filling that another node reads too, so each gets its own."""
        return self.op("Pad", given, pads, numpy.array(filling, self.dtype))

    def count_to(self, end: Dim) -> str:
        if isinstance(end, int):
            return self.constant(numpy.arange(end), f"0..{end - 1}")
        return self.op("Range", 0, self.squeeze(end.name, [0]), 1)

    def aligned(self, value: Value, lead: int, rank: int) -> str:
        """Adds axes of size 1, so that it has that many dynamic and static ones."""
        return self.unsqueeze(value, range(value.lead, lead + rank - value.rank))

    def spread(self, value: Value, like: Value, lead: int, sizes: Sequence[Dim]) -> str:
        """Repeats it along that many dynamic axes of another value, and up to those sizes."""
        aligned = self.aligned(value, lead, len(sizes))
        return self.op("Expand", aligned, [*self.dynamic_sizes(like)[:lead], *sizes])

    def as_batch(self, value: Value) -> str:
        """ONNX's layers take exactly one axis in front of the sample."""
        if value.lead < 2:
            return self.unsqueeze(value, [] if value.lead else [0])
        if value.name in self.folded:
            return self.folded[value.name]
        name = self.op("Reshape", value, [-1, *self.sizes(value)])
        if ids := self.ids.get(value.name):
            self.ids[name] = self.op("Reshape", ids, [-1, *self.sizes(value)[:-1]])
        return name

    def from_batch(self, name: str, like: Value, shape: tuple[int | None, ...]) -> str:
        """Gives a batch of samples of that shape the dynamic axes of another value."""
        if like.lead < 2:
            return self.squeeze(name, [] if like.lead else [0])
        sizes = self.sizes(Value(name, 1, shape, like.dtype))
        unfolded = self.op("Reshape", name, [*self.dynamic_sizes(like), *sizes])
        self.folded[unfolded] = name
        return unfolded

    def one_hot(self, ids: str, rank: int, classes: int) -> str:
        """The int64 ids have that rank. Most users of the rows read the ids, and spare them."""
        name = self.cast(self.op("Equal", self.unsqueeze(ids, [rank]), self.count_to(classes)))
        self.ids[name] = ids
        return name

    def is_within(self, sequence: Value, rank: int) -> str:
        """Tells for each step of a padded sequence whether it is a real one."""
        steps = self.count_to(self.size(sequence, 1))
        is_real = self.op("Less", steps, self.unsqueeze(self.lengths(sequence), [1]))
        return self.unsqueeze(is_real, range(2, 2 + rank))

    def padded(self, value: Value, filling: float) -> str:
        """What stands past the end of a sequence is otherwise of no meaning."""
        if not value.lengths:
            return value.name
        return self.op("Where", self.is_within(value, value.rank), value, float(filling))

    def lengths(self, sequence: Value) -> str:
        size = self.size(sequence, 1).name
        return sequence.lengths or self.op("Expand", size, [self.size(sequence, 0)])

    def reversed_in_time(self, name: str, lengths: str | None) -> str:
        if lengths:
            return self.op("ReverseSequence", name, lengths, batch_axis=0, time_axis=1)
        return self.slice(name, 1, -1, -END, -1)


RULES = Rules[Builder]()
translates = RULES.translates
