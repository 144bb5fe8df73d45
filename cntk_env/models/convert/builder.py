"""An ONNX graph under construction. A tensor is known by its name.

Every tensor has CNTK's dynamic axes first: the batch, and then the time of a sequence.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy
from onnx import helper

END = 2**62  # past the end of any axis
# onnxruntime has these only for float32.
LACK_FLOAT64 = {"Conv", "ConvTranspose", "AveragePool", "MaxRoiPool", "LSTM", "GRU", "RNN", "Elu"}
LACK_FLOAT64 |= {"Hardmax", "Softplus", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh"}
LACK_FLOAT64 |= {"Asinh", "Atanh"}
LENGTHS_OPERAND = 4  # of LSTM, GRU and RNN: the only operand of those that is an integer


@dataclass(frozen=True)
class Value:
    """A tensor that stands for one of CNTK's values."""

    name: str
    lead: int  # how many dynamic axes it has
    shape: tuple[int | None, ...]  # of one sample; a free size is None
    dtype: str
    lengths: str | None = None  # the tensor with each sequence's length, if they can differ

    @property
    def rank(self) -> int:
        return len(self.shape)


@dataclass
class Node:
    op: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]
    captured: list[str] = field(default_factory=list)  # what its inner graph reads


@dataclass(frozen=True)
class Size:
    """A size that is known only at run time. Division truncates, as in CNTK's C++."""

    graph: "Builder"
    name: str

    def _with(self, op: str, *operands: "Dim") -> "Size":
        return Size(
            self.graph,
            self.graph.op(op, *([x] if isinstance(x, int) else x.name for x in operands)),
        )

    def __add__(self, other: "Dim") -> "Size":
        return self._with("Add", self, other)

    def __sub__(self, other: "Dim") -> "Size":
        return self._with("Sub", self, other)

    def __rsub__(self, other: int) -> "Size":
        return self._with("Sub", other, self)

    def __mul__(self, other: "Dim") -> "Size":
        return self._with("Mul", self, other)

    def __floordiv__(self, other: int) -> "Size":
        return self._with("Div", self, other)

    __radd__, __rmul__ = __add__, __mul__


Dim = int | Size


def product(sizes: Sequence[Dim]) -> Dim:
    return math.prod(sizes)


def element_type(dtype: str) -> int:
    return int(helper.np_dtype_to_tensor_dtype(numpy.dtype(dtype)))


class Builder:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.arrays: dict[str, Any] = {}
        self.label, self.dtype = "", "float32"  # of the function that is being translated
        self._numbers = itertools.count()
        self._literals: dict[tuple[str, str], str] = {}

    def new_name(self) -> str:
        return f"{self.label}:{next(self._numbers)}"

    def tensor(self, given: Any) -> str:
        """A float becomes a constant of the present type, and integers become int64."""
        if isinstance(given, str | Value):
            return given if isinstance(given, str) else given.name
        if isinstance(given, numpy.ndarray):
            self.arrays[name := self.new_name()] = given
            return name
        if isinstance(given, list) and any(isinstance(size, Size) for size in given):
            return self.op(
                "Concat", *([x] if isinstance(x, int) else x.name for x in given), axis=0
            )
        key = repr(given), self.dtype if isinstance(given, float) else "int64"
        if key not in self._literals:
            self._literals[key] = self.tensor(numpy.array(given, key[1]))
        return self._literals[key]

    def ops(self, op: str, count: int, *operands: Any, **attributes: Any) -> list[str]:
        inputs, outputs = [*map(self.tensor, operands)], [self.new_name() for _ in range(count)]
        is_narrowed = self.dtype == "float64" and op in LACK_FLOAT64
        if is_narrowed:
            inputs = [
                self.cast(name, "float32") if name and place != LENGTHS_OPERAND else name
                for place, name in enumerate(inputs)
            ]
        self.nodes.append(Node(op, inputs, outputs, attributes))
        return [self.cast(name) for name in outputs] if is_narrowed else outputs

    def op(self, op: str, *operands: Any, **attributes: Any) -> str:
        return self.ops(op, 1, *operands, **attributes)[0]

    def cast(self, given: Any, dtype: str | None = None) -> str:
        return self.op("Cast", given, to=element_type(dtype or self.dtype))

    @contextmanager
    def inner_graph(self) -> Iterator[list[Node]]:
        outer, self.nodes = self.nodes, []
        yield self.nodes
        self.nodes = outer

    def size(self, given: Any, axis: int) -> Size:
        return Size(self, self.op("Shape", given, start=axis, end=axis + 1))

    def dynamic_sizes(self, value: Value) -> list[Dim]:
        return [self.size(value, axis) for axis in range(value.lead)]

    def sizes(self, value: Value) -> list[Dim]:
        """Gives those of one sample."""
        return [size or self.size(value, value.lead + n) for n, size in enumerate(value.shape)]

    def reshape(self, given: Any, lead: int, sizes: Sequence[Dim]) -> str:
        """It keeps that many axes in front as they are."""
        return self.op("Reshape", given, [0] * lead + [*sizes])

    def flat(self, value: Value) -> str:
        """Makes a vector of each sample."""
        return (
            value.name
            if value.rank == 1
            else self.reshape(value, value.lead, [product(self.sizes(value))])
        )

    def unsqueeze(self, given: Any, axes: Sequence[int]) -> str:
        return self.op("Unsqueeze", given, [*axes]) if axes else self.tensor(given)

    def squeeze(self, given: Any, axes: Sequence[int]) -> str:
        return self.op("Squeeze", given, [*axes]) if axes else self.tensor(given)

    def slice(self, given: Any, axis: int, start: Dim, end: Dim, step: int = 1) -> str:
        return self.op("Slice", given, [start], [end], [axis], [step])

    def count_to(self, end: Size) -> str:
        return self.op("Range", 0, self.squeeze(end.name, [0]), 1)

    def aligned(self, value: Value, lead: int, rank: int) -> str:
        """Adds axes of size 1, so that it has that many dynamic and static ones."""
        return self.unsqueeze(value, range(value.lead, lead + rank - value.rank))

    def spread(self, value: Value, like: Value, sizes: Sequence[Dim]) -> str:
        """Repeats it along the dynamic axes of another value, and up to those sizes."""
        aligned = self.aligned(value, like.lead, len(sizes))
        return self.op("Expand", aligned, [*self.dynamic_sizes(like), *sizes])

    def as_batch(self, value: Value, sizes: Sequence[Dim] | None = None) -> str:
        """ONNX's layers take exactly one axis in front of the sample. That can be reshaped too."""
        if sizes is None and value.lead == 1:
            return value.name
        return self.op("Reshape", value, [-1, *(self.sizes(value) if sizes is None else sizes)])

    def from_batch(self, name: str, like: Value) -> str:
        if like.lead < 2:
            return name if like.lead else self.squeeze(name, [0])
        rest = Size(self, self.op("Shape", name, start=1))
        return self.op("Reshape", name, [*self.dynamic_sizes(like), rest])

    def is_within(self, sequence: Value, rank: int) -> str:
        """Tells for each step of a padded sequence whether it is a real one."""
        steps, lengths = (
            self.count_to(self.size(sequence, 1)),
            self.unsqueeze(sequence.lengths, [1]),
        )
        return self.unsqueeze(self.op("Less", steps, lengths), range(2, 2 + rank))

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
