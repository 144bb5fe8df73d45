"""The rules for ONNX's operators that compute element by element, reduce, or multiply matrices."""

import numpy

from .onnx_file import TYPE_CODES, TYPES
from .onnx_graph import rule, size_of

MYPY = False
if MYPY:
    from typing import Any, List

    from .onnx_graph import Node

MANY = 2**31
LARGEST_FLOAT = float(numpy.finfo("float32").max)


def broadcast(node, shapes):
    # type: (Node, List[List[Any]]) -> List[Any]
    rank = max(map(len, shapes))
    result = []
    for sizes in zip(*[[1] * (rank - len(each)) + each for each in shapes]):
        larger = set(sizes) - {1, None}
        node.expect(len(larger) < 2)
        result.append(larger.pop() if larger else None if None in sizes else 1)
    return result


def _expect_floats(node):
    # type: (Node) -> None
    node.expect("float" in node.type, "CNTK does not round its results for " + node.type)


@rule("Abs Acos Asin Atan Ceil Cos Exp Floor Identity Log Neg Not Reciprocal Relu Sigmoid Sin")
@rule("Softplus Softsign Sqrt Tan Tanh Elu LeakyRelu HardSigmoid Selu")
def of_each_element(node):
    # type: (Node) -> List[Any]
    defaults = {
        "Elu": {"alpha": 1.0},
        "LeakyRelu": {"alpha": 0.01},
        "HardSigmoid": {"alpha": 0.2, "beta": 0.5},
        "Selu": {"alpha": 1.67326319, "gamma": 1.05070102},
    }
    for name, value in defaults.get(node.operator, {}).items():
        (node.get if node.operator in ("Elu", "LeakyRelu") else node.spell_out)(name, value)
    return node.shape()


@rule("Add And Div Equal Greater Less Mul Or Pow PRelu Sub Xor", 2)
def of_pairs(node):
    # type: (Node) -> List[Any]
    """Before operator set 7, an attribute said where the second operand lies in the first."""
    rank, other = len(node.shape()), len(node.shape(1))
    if node.version < 7:
        node.former("broadcast", 0)
        is_by_channel = node.operator == "PRelu" and other == 1 and rank > 2
        start = node.former("axis", 1 if is_by_channel else rank - other)
        missing = list(range(other, rank - start))
        if missing and size_of(node.shape(1)) != 1:
            node.inputs[1] = node.add("Unsqueeze", node.inputs[1], axes=missing)
    if node.operator == "Div":
        _expect_floats(node)
    if node.operator == "Pow" and "int" in node.type:
        operands = [node.add("Cast", each, to=TYPE_CODES["float32"]) for each in node.inputs]
        return node.become(node.add("Cast", node.add("Pow", *operands), to=TYPE_CODES[node.type]))
    if node.graph.types[node.inputs[1]] != node.type:
        node.inputs[1] = node.add("Cast", node.inputs[1], to=TYPE_CODES[node.type])
    if node.operator == "Equal" and "float" in node.type:
        node.inputs = [node.relabel(each, "int32") for each in node.inputs]
    if node.operator in ("Equal", "Greater", "Less"):
        node.type = "bool"
    return broadcast(node, [node.shape(), node.shape(1)])


@rule("Max Mean Min Sum", 1, MANY)
def of_several(node):
    # type: (Node) -> List[Any]
    node.expect(all(node.inputs), "one of its inputs has no name")
    return broadcast(node, [node.shape(place) for place in range(len(node.inputs))])


@rule("Clip", 1, 3)
def clip(node):
    # type: (Node) -> List[Any]
    highest = node.set("max", node.setting("max", 2, LARGEST_FLOAT))
    node.set("min", min(highest, node.setting("min", 1, -LARGEST_FLOAT)))
    return node.shape()


@rule("Cast")
def cast(node):
    # type: (Node) -> List[Any]
    """CNTK passes over a cast to a type that is no float. Its own exports rely on that."""
    wanted, x = TYPES.get(node.get("to", 0), ""), node.inputs[0]
    node.take("saturate", 1)  # for floats of 8 bits
    node.expect(wanted, "CNTK lacks the type to=%d" % node.get("to", 0))
    if wanted == "bool" and node.type != "bool" and not node.graph.is_by_cntk:
        is_zero = node.add("Equal", x, node.constant(0))
        node.inputs[0] = node.add("Not", is_zero)
    elif "int" in wanted and "float" in node.type and not node.graph.is_by_cntk:
        parts = [node.add("Floor", node.add("Relu", each)) for each in (x, node.add("Neg", x))]
        node.inputs[0] = node.add("Sub", *parts)
    node.type = wanted
    return node.shape()


@rule("Dropout", 1, 3)
def dropout(node):
    # type: (Node) -> List[Any]
    ratio = node.set("ratio", node.setting("ratio", 1, 0.5))
    is_on = node.setting("training_mode", 2, 0)
    node.expect(not (is_on and ratio), "CNTK drops nothing in a prediction, as training_mode asks")
    node.take("training_mode", 0)
    node.take("seed", 0)
    node.former("is_test", 0)
    return node.shape()


@rule("RandomNormal RandomUniform", 0)
@rule("RandomNormalLike RandomUniformLike")
def random_numbers(node):
    # type: (Node) -> List[Any]
    node.expect(node.graph.is_by_cntk, "CNTK draws other numbers than ONNX's runtimes")
    node.asked.update(["mean", "scale", "low", "high", "seed"])
    node.type = TYPES.get(node.get("dtype", 0), node.type or "float32")
    return node.shape() if node.inputs else node.get("shape", [])


def _reduced(node, axes, keeps_axes):
    # type: (Node, List[int], int) -> List[Any]
    sizes = enumerate(node.shape())
    return [1 if axis in axes else size for axis, size in sizes if keeps_axes or axis not in axes]


@rule("ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin", 1, 2)
@rule("ReduceProd ReduceSum ReduceSumSquare", 1, 2)
def reduce_axes(node):
    # type: (Node) -> List[Any]
    axes, keeps_axes = node.axes(node.setting("axes", 1, [])), node.get("keepdims", 1)
    if node.operator in ("ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMean"):
        _expect_floats(node)
    if (node.take("noop_with_empty_axes", 0) or not node.shape()) and not axes:
        node.inputs = [node.add("Unsqueeze", node.inputs[0], axes=[0])]
        axes, keeps_axes = [0], node.set("keepdims", 0)
    axes = node.set("axes", axes or list(range(len(node.shape()))))
    if node.operator == "ReduceLogSum":  # CNTK takes it for ReduceLogSumExp
        total = node.add("ReduceSum", node.inputs[0], axes=axes, keepdims=keeps_axes)
        return node.become(node.add("Log", total))
    return _reduced(node, axes, keeps_axes)


@rule("ArgMax ArgMin")
def place_of_extreme(node):
    # type: (Node) -> List[Any]
    axis, x = node.set("axis", node.axis(node.get("axis", 0))), node.inputs[0]
    node.type, keeps_axis, size = "int64", node.get("keepdims", 1), node.shape()[axis]
    if node.take("select_last_index", 0):
        node.expect(size, "CNTK lacks select_last_index for an open size")
        backwards = node.add("Gather", x, node.constant(range(size)[::-1]), axis=axis)
        found = node.add(node.operator, backwards, axis=axis, keepdims=keeps_axis)
        return node.become(node.add("Sub", node.constant(size - 1), found))
    if not keeps_axis:
        return node.become(node.add("Squeeze", node.add(node.operator, x, axis=axis), axes=[axis]))
    return _reduced(node, [axis], True)


@rule("TopK", 1, 2)
def largest(node):
    # type: (Node) -> List[Any]
    shape, axis = node.shape(), node.set("axis", node.axis(node.get("axis", -1)))
    node.require("largest", 1)
    node.take("sorted", 1)
    count = node.setting("k", 1, 0)
    node.expect(count <= (shape[axis] or count))
    node.outputs = [each or node.graph.new_name() for each in (node.outputs + [""])[:2]]
    node.result_count, shape[axis] = 2, count
    return shape


def _hardmax(node, axes):
    # type: (Node, List[int]) -> str
    shape, x = node.shape(), node.inputs[0]
    kept, size = [0] * axes[0], size_of([shape[axis] for axis in axes])
    node.expect(size, "CNTK lacks it along an open size")
    if axes[1:]:
        rows = node.add("Reshape", x, node.constant(kept + [size], "int64"))
        found = node.add("Hardmax", rows, axis=axes[0])
        return node.add("Reshape", found, node.constant(kept + shape[axes[0] :], "int64"))
    places = numpy.arange(size).reshape([size] + [1] * (len(shape) - axes[0] - 1))
    is_first = node.add(
        "Equal", node.add("ArgMax", x, axis=axes[0]), node.constant(places, "int64")
    )
    return node.add("Cast", is_first, to=TYPE_CODES[node.type])


@rule("Hardmax LogSoftmax Softmax")
def softmax(node):
    # type: (Node) -> List[Any]
    """CNTK takes it over the whole tensor, the batch included, whatever the axis."""
    shape, x, is_one_axis = node.shape(), node.inputs[0], node.version >= 13
    axis = node.axis(node.get("axis", -1 if is_one_axis else 1))
    axes = [axis] if is_one_axis else list(range(axis, len(shape)))
    if all(size == 1 for place, size in enumerate(shape) if place not in axes):
        if "axis" in node.attributes or is_one_axis:
            node.set("axis", axis)
        return shape
    if node.operator == "Hardmax":
        return node.become(_hardmax(node, axes))
    shifted = node.add("Sub", x, node.add("ReduceMax", x, axes=axes))
    powers = node.add("Exp", shifted)
    total = node.add("ReduceSum", powers, axes=axes)
    if node.operator == "Softmax":
        return node.become(node.add("Div", powers, total))
    return node.become(node.add("Sub", shifted, node.add("Log", total)))


def _expect_equal(node, size, other):
    # type: (Node, Any, Any) -> None
    node.expect(size == other or None in (size, other))


@rule("Gemm", 2, 3)
def gemm(node):
    # type: (Node) -> List[Any]
    _expect_floats(node)
    node.expect(len(node.shape()) == len(node.shape(1)) == 2)
    left = node.shape()[:: -1 if node.get("transA", 0) else 1]
    right = node.shape(1)[:: -1 if node.get("transB", 0) else 1]
    _expect_equal(node, left[1], right[0])
    node.allow(alpha=1.0, beta=1.0)
    node.former("broadcast", 0)
    if not node.has(2):
        node.inputs[2:] = [node.constant([0])]
    return broadcast(node, [[left[0], right[1]], node.shape(2)])


@rule("MatMul", 2)
def matmul(node):
    # type: (Node) -> List[Any]
    left, right = node.shape(), node.shape(1)
    node.expect(left and right)
    _expect_equal(node, left[-1], right[-2:][0])
    return broadcast(node, [left[:-2], right[:-2]]) + left[-2:-1] + right[1:][-1:]
