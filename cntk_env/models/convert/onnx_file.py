"""Turns the builder's nodes into ONNX's messages, without those that nothing needs."""

from pathlib import Path
from typing import Any

import numpy
import onnx
from onnx import helper, numpy_helper

from cntk_env import __version__
from cntk_env.models.convert.builder import Builder, Node, Value, element_type
from cntk_env.models.signature import Facts

OPERATOR_SET, IR_VERSION = 21, 10
MOST_IN_ONE_FILE = 2000 * 10**6  # protobuf stops at 2 GiB
SMALL, ALIGNMENT = 1024, 4096


def _needed(nodes: list[Node], outputs: list[str]) -> tuple[list[Any], set[str]]:
    """Returns their messages, and every name that they read."""
    wanted, kept = set(outputs), []
    for node in reversed(nodes):
        if wanted.intersection(node.outputs):
            wanted.update(node.inputs, node.captured)
            name = node.outputs[0]
            kept.append(
                helper.make_node(node.op, node.inputs, node.outputs, name, **node.attributes)
            )
    return kept[::-1], wanted


def inner_graph(
    name: str, nodes: list[Node], inputs: list[Value], outputs: list[Value]
) -> tuple[Any, list[str]]:
    """Returns the graph, and the names that it reads."""
    messages, read = _needed(nodes, [value.name for value in outputs])
    ends = (
        [
            helper.make_tensor_value_info(x.name, element_type(x.dtype), [None, *x.shape])
            for x in values
        ]
        for values in (inputs, outputs)
    )
    return helper.make_graph(messages, name, *ends), sorted(read)


def _outside(name: str, array: Any, stream: Any) -> Any:
    stream.seek(-stream.tell() % ALIGNMENT, 1)
    tensor = onnx.TensorProto(name=name, dims=array.shape, data_type=element_type(array.dtype))
    tensor.data_location = onnx.TensorProto.EXTERNAL
    place = {"location": Path(stream.name).name, "offset": stream.tell(), "length": array.nbytes}
    for key, value in place.items():
        tensor.external_data.add(key=key, value=str(value))
    stream.write(numpy.ascontiguousarray(array).data)
    return tensor


def write(path: Path, graph: Builder, inputs: list[Facts], outputs: list[Facts]) -> list[Path]:
    """The weights of a large model go into a second file. Returns those that it wrote."""
    messages, read = _needed(graph.nodes, [each["name"] for each in outputs])
    ends = (
        [
            helper.make_tensor_value_info(x["name"], element_type(x["dtype"]), x["shape"])
            for x in values
        ]
        for values in (inputs, outputs)
    )
    model = helper.make_model(
        helper.make_graph(messages, "cntk", *ends),
        opset_imports=[helper.make_opsetid("", OPERATOR_SET)],
        ir_version=IR_VERSION,
        producer_name="cntk-env",
        producer_version=__version__,
    )
    arrays = {name: array for name, array in graph.arrays.items() if name in read}
    written = [path]
    if sum(array.nbytes for array in arrays.values()) > MOST_IN_ONE_FILE:
        written.append(path.with_name(path.name + ".data"))
        with written[1].open("wb") as stream:
            for name in [name for name, array in arrays.items() if array.nbytes > SMALL]:
                model.graph.initializer.append(_outside(name, arrays.pop(name), stream))
    for name, array in arrays.items():
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    path.write_bytes(model.SerializeToString())
    return written
