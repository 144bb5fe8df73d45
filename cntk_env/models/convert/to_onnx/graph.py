"""An ONNX graph under construction: its nodes and its arrays.

A tensor is known by a number in a string. From its title, onnx_file.py makes its name in the file.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy
from onnx import helper

from cntk_env.models.convert.call import Unsupported, Value
from cntk_env.models.convert.to_onnx.constants import REARRANGEMENTS

# onnxruntime has these only for float32, or had in its release 1.16.
LACK_FLOAT64 = {"Conv", "ConvTranspose", "AveragePool", "MaxRoiPool", "LSTM", "GRU", "RNN", "Elu"}
LACK_FLOAT64 |= {"Softplus", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Atanh"}
LACK_FLOAT64 |= {"ReduceProd"}
INTEGER_OPERANDS = {"LSTM": 4, "GRU": 4, "RNN": 4, "ReduceProd": 1}  # their places, in those


@dataclass
class Node:
    op: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any]


@dataclass(frozen=True, repr=False)
class Body:
    """The graph that a Scan runs at each step."""

    nodes: list[Node]
    inputs: list[Value]
    outputs: list[Value]


@dataclass(frozen=True)
class Size:
    """A size that is known only at run time. Division truncates, as in CNTK's C++."""

    graph: "Graph"
    name: str

    def _with(self, op: str, *operands: "Dim") -> "Size":
        tensors = ([x] if isinstance(x, int) else x.name for x in operands)
        return Size(self.graph, self.graph.op(op, *tensors))

    def __add__(self, other: "Dim") -> "Size":
        return self._with("Add", self, other) if other else self

    def __sub__(self, other: "Dim") -> "Size":
        return self._with("Sub", self, other) if other else self

    def __rsub__(self, other: int) -> "Size":
        return self._with("Sub", other, self)

    def __mul__(self, other: "Dim") -> "Size":
        return self if other == 1 else self._with("Mul", self, other)

    def __floordiv__(self, other: int) -> "Size":
        return self if other == 1 else self._with("Div", self, other)

    __radd__, __rmul__ = __add__, __mul__


Dim = int | Size


def element_type(dtype: str) -> int:
    return int(helper.np_dtype_to_tensor_dtype(numpy.dtype(dtype)))


class Graph:
    def __init__(self, operator_set: int) -> None:
        self.operator_set = operator_set
        self.nodes: list[Node] = []
        self.makers: dict[str, Node] = {}
        self.arrays: dict[str, Any] = {}
        self.titles: dict[str, str] = {}
        self.label, self.dtype = "", "float32"  # of the function that is being translated
        self.is_in_loop = False
        self._literals: dict[tuple[str, str], str] = {}
        self._computed: dict[str, list[str]] = {}  # so that nothing is computed twice

    def new_tensor(self, title: str) -> str:
        self.titles[name := str(len(self.titles))] = title
        return name

    def constant(self, array: Any, title: str) -> str:
        self.arrays[name := self.new_tensor(title)] = array
        return name

    def tensor(self, given: Any) -> str:
        """A float becomes a constant of the present type, and integers become int64."""
        if isinstance(given, str | Value):
            return given if isinstance(given, str) else given.name
        if isinstance(given, numpy.ndarray):
            return self.constant(given, f"{self.label}/constant")
        if isinstance(given, list) and any(isinstance(size, Size) for size in given):
            parts = [[x] if isinstance(x, int) else x.name for x in given]
            return self.op("Concat", *parts, axis=0) if parts[1:] else self.tensor(parts[0])
        key = repr(given), self.dtype if isinstance(given, float) else "int64"
        if key not in self._literals:
            self._literals[key] = self.constant(numpy.array(given, key[1]), key[0].replace(" ", ""))
        return self._literals[key]

    def _undone(self, op: str, inputs: list[str], attributes: dict[str, Any]) -> str | None:
        """Gives the tensor that this node would only make again, by undoing the node before it."""
        before = self.makers.get(inputs[0])
        if before and {op, before.op} == {"Squeeze", "Unsqueeze"} and inputs[1] == before.inputs[1]:
            return before.inputs[0]
        if before and op == before.op == "Transpose":
            order = [before.attributes["perm"][axis] for axis in attributes["perm"]]
            return before.inputs[0] if order == sorted(order) else None
        return None

    def _add(self, op: str, count: int, inputs: list[str], attributes: dict[str, Any]) -> list[str]:
        if op in REARRANGEMENTS and all(name in self.arrays for name in inputs):
            array = REARRANGEMENTS[op](*(self.arrays[name] for name in inputs), **attributes)
            return [self.constant(array, self.titles[inputs[0]])]
        if source := self._undone(op, inputs, attributes):
            return [source]
        outputs = [self.new_tensor(f"{self.label}/{op}") for _ in range(count)]
        self.nodes.append(Node(op, inputs, outputs, attributes))
        self.makers |= dict.fromkeys(outputs, self.nodes[-1])
        return outputs

    def ops(self, op: str, count: int, *operands: Any, **attributes: Any) -> list[str]:
        inputs = [*map(self.tensor, operands)]
        is_narrowed = self.dtype == "float64" and op in LACK_FLOAT64
        if is_narrowed:
            inputs = [
                self.cast(name, "float32") if name and place != INTEGER_OPERANDS.get(op) else name
                for place, name in enumerate(inputs)
            ]
        key = repr((op, count, inputs, attributes))
        if key not in self._computed or op.startswith(("Random", "Scan")):
            self._computed[key] = self._add(op, count, inputs, attributes)
        outputs = self._computed[key]
        return [self.cast(name) for name in outputs] if is_narrowed else outputs

    def op(self, op: str, *operands: Any, **attributes: Any) -> str:
        return self.ops(op, 1, *operands, **attributes)[0]

    def cast(self, given: Any, dtype: str | None = None) -> str:
        return self.op("Cast", given, to=element_type(dtype or self.dtype))

    def copy(self, given: Any) -> str:
        """Gives a tensor that nothing else uses, as each output of a Scan's body must be."""
        return self._add("Identity", 1, [self.tensor(given)], {})[0]

    @contextmanager
    def inner_graph(self) -> Iterator[list[Node]]:
        outer = self.nodes, self._computed
        self.nodes, self._computed, self.is_in_loop = [], dict(self._computed), True
        yield self.nodes
        (self.nodes, self._computed), self.is_in_loop = outer, False

    # These are spelled in another way in each operator set.

    def shape(self, given: Any, start: int, end: int) -> str:
        if self.operator_set >= 15:
            return self.op("Shape", given, start=start, end=end)
        return self.op("Slice", self.op("Shape", given), [start], [end], [0], [1])

    def reduce(self, op: str, given: Any, axes: list[int], keepdims: int = 1) -> str:
        if not axes:
            return self.tensor(given)
        if op == "ReduceSum" or self.operator_set >= 18:
            return self.op(op, given, axes, keepdims=keepdims)
        return self.op(op, given, axes=axes, keepdims=keepdims)

    def scatter_sum(self, zeros: str, places: str, values: str, axis: int) -> str:
        if self.operator_set < 16:
            raise Unsupported("it needs --opset 16 or later")
        return self.op("ScatterElements", zeros, places, values, axis=axis, reduction="add")
