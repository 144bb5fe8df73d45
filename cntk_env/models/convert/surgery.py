"""Rewrites a network into an equal one that CNTK can run on a CPU, or that draws no random numbers.

The new functions end in one with the uid of the function that they replace.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy

from cntk_env.models.convert.arrays import from_numpy
from cntk_env.models.convert.cudnn_weights import GATES, Piece, pieces
from cntk_env.models.convert.sliding import are_plain, paddings, windows
from cntk_env.models.dictionary import FLOAT16, FLOAT32, Axis, Count, Shape, dynamic_axes
from cntk_env.models.network import (
    CONSTANT,
    OPERATIONS,
    PLACEHOLDER,
    Function,
    Network,
    new_variable,
    output_uid,
)


class _Patch:
    def __init__(self, network: Network, facts: dict[str, Any], old: Function) -> None:
        self.network, self.old, self.operands = network, old, old.entry["inputs"]
        self.all_facts, self.facts = facts, facts[output_uid(old.uid)]
        self.functions: list[dict[str, Any]] = []
        self.variables: list[dict[str, Any]] = []

    def shape_of(self, operand: int) -> list[Any]:
        uid = self.network.operands(self.old)[operand]
        array = self.network.array(uid)
        return [*array.shape[::-1]] if array else self.all_facts[uid]["shape"]

    def new_uid(self, kind: str) -> str:
        return f"{self.old.uid}{kind}{len(self.functions) + len(self.variables)}"

    def add(self, op: str, *inputs: str, uid: str = "", **attributes: Any) -> str:
        entry = {
            "version": self.old.entry["version"],
            "type": "PrimitiveFunction",
            "uid": uid or self.new_uid(op),
        }
        entry |= {"op": Count(OPERATIONS.index(op)), "inputs": [*inputs], "attributes": attributes}
        self.functions.append(entry | ({"name": self.old.name} if uid == self.old.uid else {}))
        return output_uid(entry["uid"])

    def end(self, op: str, *inputs: str, **attributes: Any) -> None:
        self.add(op, *inputs, uid=self.old.uid, **attributes)

    def variable(self, uid: str, kind: int, shape: Shape, **more: Any) -> str:
        self.variables.append(new_variable(uid, kind, shape, self.facts["dtype"], **more))
        return uid

    def constant(self, values: Any) -> str:
        array = from_numpy(numpy.asarray(values, self.facts["dtype"]))
        return self.variable(self.new_uid("Constant"), CONSTANT, array.shape, value=array)

    def reshape(self, x: str, shape: list[int]) -> str:
        return self.add("Reshape", x, newShape=Shape(shape[::-1]))

    def cut(self, x: str, start: int, size: int) -> str:
        return self.add("Slice", x, axis=Axis(0), beginIndex=start, endIndex=start + size)


def _one_direction(patch: _Patch, x: str, flat: str, parts: list[Piece], delay: str) -> str:
    add, cell = patch.add, patch.old.attributes["recurrentOp"]
    hidden, axes = int(patch.old.attributes["hiddenSize"]), patch.facts["axes"]
    rows = GATES[cell] * hidden

    def loop() -> tuple[str, str]:
        """Returns the uid that a later function is to have, and its value one step earlier."""
        uid, dynamic = patch.new_uid("State"), dynamic_axes(axes)
        later = patch.variable(output_uid(uid), PLACEHOLDER, Shape([hidden]), dynamic_axis=dynamic)
        return uid, add(delay, later, patch.constant(numpy.zeros(hidden)), offset=Count(1))

    def projected(value: str, matrix: Piece, bias: Piece) -> list[str]:
        weights = patch.reshape(patch.cut(flat, matrix[0], rows * matrix[1]), [rows, matrix[1]])
        weights = add("TransposeAxes", weights, axis1=Axis(0), axis2=Axis(1))
        product = add("Times", weights, value, outputRank=Count(1), inferInputRankToMap=-1)
        total = add("Plus", product, patch.cut(flat, bias[0], rows))
        return [patch.cut(total, start, hidden) for start in range(0, rows, hidden)]

    uid, state = loop()
    fed, fed_back = projected(x, parts[0], parts[2]), projected(state, parts[1], parts[3])

    def gate(number: int, op: str = "StableSigmoid", uid: str = "") -> str:
        return add(op, add("Plus", fed[number], fed_back[number]), uid=uid)

    if cell == "lstm":
        memory_uid, memory = loop()
        kept, added = (
            add("ElementTimes", gate(1), memory),
            add("ElementTimes", gate(0), gate(2, "Tanh")),
        )
        return add(
            "ElementTimes", gate(3), add("Tanh", add("Plus", kept, added, uid=memory_uid)), uid=uid
        )
    if cell == "gru":
        proposal = add("Tanh", add("Plus", fed[2], add("ElementTimes", gate(0), fed_back[2])))
        return add(
            "Plus", proposal, add("ElementTimes", gate(1), add("Minus", state, proposal)), uid=uid
        )
    return gate(0, "ReLU" if cell == "rnnReLU" else "Tanh", uid)


def _plain_rnn(patch: _Patch) -> None:
    x, packed = patch.operands
    flat = patch.reshape(packed, [math.prod(patch.shape_of(1))])
    for ways in pieces(patch.old.attributes, patch.shape_of(0)[0]):
        delays = zip(ways, ("PastValue", "FutureValue"), strict=False)
        both = [_one_direction(patch, x, flat, parts, delay) for parts, delay in delays]
        x = patch.add("Splice", *both, axis=Axis(0)) if both[1:] else both[0]
    patch.end("NoOp", x)


def _undilated(patch: _Patch) -> None:
    """A dilated kernel is a larger one with zeros in it."""
    (kernels, x), attributes = patch.operands, dict(patch.old.attributes)
    sizes, shape = patch.shape_of(1), patch.shape_of(0)
    maps, kernel = shape[: -len(sizes)], shape[-len(sizes) :]
    along = windows(attributes, kernel[::-1], len(sizes))
    spaced = [size for window in along for size in (window.kernel, 1)]
    gaps = [Count(size) for window in along for size in (0, window.dilation - 1)]

    def pad(value: str, before: list[Any], after: list[Any]) -> str:
        ends = {
            "paddingHead": [*map(Count, before[::-1])],
            "paddingFoot": [*map(Count, after[::-1])],
        }
        return patch.add("Pad", value, **ends, paddingMode=Count(0), paddingConstantValue=0.0)  # type: ignore[arg-type]

    kernels = pad(
        patch.reshape(kernels, maps + spaced), [0] * len(maps + gaps), [0] * len(maps) + gaps
    )
    kernels = patch.reshape(kernels, maps + [window.kernel * window.dilation for window in along])
    for axis, window in enumerate(along[::-1]):
        kernels = patch.add("Slice", kernels, axis=Axis(axis), beginIndex=0, endIndex=window.reach)
    if all(sizes) and any(window.reach > size for window, size in zip(along, sizes, strict=True)):
        pads = [0, *paddings(along[1:], sizes[1:])]  # CNTK takes no kernel larger than its input
        if are_plain(pads):
            x = pad(x, pads[: len(sizes)], [0, *pads[len(sizes) :]])
            attributes["autoPadding"] = [False] * len(sizes)
    attributes["dilation"] = Shape([1] * len(sizes))
    attributes["kernelShape"] = Shape(window.reach for window in along[::-1])
    patch.end("Convolution", kernels, x, **attributes)


def _steady(patch: _Patch) -> None:
    like = patch.operands or [patch.constant(numpy.zeros(patch.facts["shape"]))]
    patch.end("ConstantOp", *like, fillValue=0.5)


def _patched(
    network: Network,
    facts: dict[str, Any],
    choose: Callable[[Function], Callable[[_Patch], None] | None],
) -> Network:
    functions, variables = [], [*network.variables.values()]
    for function in network.functions.values():
        if rewrite := choose(function):
            rewrite(patch := _Patch(network, facts, function))
            functions += patch.functions
            variables += patch.variables
        else:
            functions.append(function.entry)
    entries = network.entries | {"primitive_functions": functions, "inputs": variables}
    entries.pop("state", None)  # that of the random numbers in training
    return Network(entries)


def _without_halves(value: Any) -> Any:
    """A file stores float16 as float32, so only the labels change."""
    if isinstance(value, list):
        return [*map(_without_halves, value)]
    if not isinstance(value, dict):
        return (
            replace(value, data_type=FLOAT32)
            if getattr(value, "data_type", 0) == FLOAT16
            else value
        )
    return {
        key: type(each)(FLOAT32)
        if key in ("data_type", "newDataType") and each == FLOAT16
        else _without_halves(each)
        for key, each in value.items()
    }


def for_a_cpu(network: Network, facts: dict[str, Any]) -> Network:
    def choose(function: Function) -> Callable[[_Patch], None] | None:
        if function.op == "Convolution" and max(function.attributes.get("dilation", [1])) > 1:
            return _undilated
        return _plain_rnn if function.op == "OptimizedRNNStack" else None

    facts = {
        uid: each | {"dtype": each["dtype"].replace("16", "32")} for uid, each in facts.items()
    }
    return _patched(Network(_without_halves(network.entries)), facts, choose)


def without_chance(network: Network, facts: dict[str, Any]) -> Network:
    """Every random number becomes 0.5."""
    return _patched(
        network, facts, lambda each: _steady if each.op == "RandomDistribution" else None
    )
