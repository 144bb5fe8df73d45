"""Turns a graph's nodes into ONNX's messages, without those that nothing needs, and names them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import onnx
from onnx import helper, numpy_helper

from cntk_env import __version__
from cntk_env.models.convert.call import Value
from cntk_env.models.convert.to_onnx.graph import Body, Graph, Node, element_type
from cntk_env.models.signature import unique

MOST_IN_ONE_FILE = 2000 * 10**6  # protobuf stops at 2 GiB
SMALL, ALIGNMENT = 1024, 4096


@dataclass(frozen=True)
class End:
    """An input or an output of the file. An input whose tensor has an array is optional."""

    tensor: str
    name: str
    dtype: str
    shape: list[int | str | None] | None

    def message(self) -> Any:
        return helper.make_tensor_value_info(self.name, element_type(self.dtype), self.shape)


def _needed(nodes: list[Node], wanted: set[str]) -> list[Node]:
    """It adds each tensor that they read to those wanted."""
    kept = []
    for node in reversed(nodes):
        if wanted.intersection(node.outputs):
            kept.append(node)
            wanted.update(node.inputs)
            if body := node.attributes.get("body"):
                wanted.update(value.name for value in body.outputs)
                _needed(body.nodes, wanted)
    return kept[::-1]


class _Writer:
    def __init__(self, graph: Graph, inputs: list[End], outputs: list[End]) -> None:
        self.graph, self.taken = graph, {end.name for end in (*inputs, *outputs)}
        self.names = {"": ""} | {end.tensor: end.name for end in inputs}
        self.wanted = {end.tensor for end in (*inputs, *outputs)}
        self.copies = []  # for outputs whose tensors must go by another name
        for end in outputs:
            maker = graph.makers.get(end.tensor)
            if maker and len(maker.outputs) == 1 and end.tensor not in self.names:
                self.names[end.tensor] = end.name
            else:
                self.copies.append(end)
        self.nodes = _needed(graph.nodes, self.wanted)
        self.arrays = {self.name(x): array for x, array in graph.arrays.items() if x in self.wanted}

    def name(self, tensor: str) -> str:
        if tensor not in self.names:
            self.names[tensor] = unique(self.graph.titles[tensor], self.taken)
        return self.names[tensor]

    def _body(self, body: Body) -> Any:
        def ends(values: list[Value]) -> list[Any]:
            return [
                End(x.name, self.name(x.name), x.dtype, [*[None] * x.lead, *x.shape]).message()
                for x in values
            ]

        messages = [*map(self._message, _needed(body.nodes, self.wanted))]
        return helper.make_graph(messages, "step", ends(body.inputs), ends(body.outputs))

    def _message(self, node: Node) -> Any:
        inputs, outputs = ([*map(self.name, each)] for each in (node.inputs, node.outputs))
        attributes = {k: self._body(v) if k == "body" else v for k, v in node.attributes.items()}
        return helper.make_node(node.op, inputs, outputs, outputs[0], **attributes)

    def messages(self) -> list[Any]:
        return [*map(self._message, self.nodes)] + [
            helper.make_node("Identity", [self.name(end.tensor)], [end.name], end.name)
            for end in self.copies
        ]


def _outside(name: str, array: Any, stream: Any) -> Any:
    stream.seek(-stream.tell() % ALIGNMENT, 1)
    tensor = onnx.TensorProto(name=name, dims=array.shape, data_type=element_type(array.dtype))
    tensor.data_location = onnx.TensorProto.EXTERNAL
    place = {"location": Path(stream.name).name, "offset": stream.tell(), "length": array.nbytes}
    for key, value in place.items():
        tensor.external_data.add(key=key, value=str(value))
    stream.write(numpy.ascontiguousarray(array).data)
    return tensor


def write(path: Path, graph: Graph, inputs: list[End], outputs: list[End]) -> list[Path]:
    """The weights of a large model go into a second file. Returns those that it wrote."""
    writer = _Writer(graph, inputs, outputs)
    ends = ([end.message() for end in each] for each in (inputs, outputs))
    model = helper.make_model_gen_version(  # with the oldest format that has this operator set
        helper.make_graph(writer.messages(), "cntk", *ends),
        opset_imports=[helper.make_opsetid("", graph.operator_set)],
        producer_name="cntk-env",
        producer_version=__version__,
    )
    arrays, written = writer.arrays, [path]
    if sum(array.nbytes for array in arrays.values()) > MOST_IN_ONE_FILE:
        written.append(path.with_name(path.name + ".data"))
        with written[1].open("wb") as stream:
            for name in [name for name, array in arrays.items() if array.nbytes > SMALL]:
                model.graph.initializer.append(_outside(name, arrays.pop(name), stream))
    for name, array in arrays.items():
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    path.write_bytes(model.SerializeToString())
    return written
