"""What `model info` says of a network, and of an ONNX file."""

import math
from typing import Any

from cntk_env.models import wire
from cntk_env.models.kinds import ONNX_GRAPH
from cntk_env.models.network import PARAMETER, Network, damage_named
from cntk_env.models.signature import Facts, from_the_file, signature

ONNX_DTYPES = {
    1: "float32",
    2: "uint8",
    6: "int32",
    7: "int64",
    9: "bool",
    10: "float16",
    11: "float64",
}


@damage_named()
def of_network(network: Network, described: Any = None) -> dict[str, Any]:
    described = described or from_the_file(network)
    inputs, outputs = signature(described["inputs"], described["outputs"])
    return {
        "inputs": inputs,
        "outputs": outputs,
        "parameters": sum(math.prod(each["shape"]) for each in network.of_kind(PARAMETER)),
        "layers": [{"uid": x.uid, "name": x.name, "type": x.layer} for x in network.layers],
        "needs_gpu": "float16 convolution" in network.needs_of_a_gpu(),
        "gpu_only": network.needs_of_a_gpu(),
        "python_layers": network.python_layers(),
    }


def _each(message: memoryview, wanted: int) -> list[Any]:
    return [value for key, value in wire.fields(message) if key == wanted]


def _text(message: memoryview, key: int) -> str:
    return "".join(map(wire.text, _each(message, key)))


def _onnx_value(message: memoryview) -> Facts:
    """The numbers are those of ValueInfoProto and its parts, in ONNX's onnx.proto."""
    tensors = [tensor for kind in _each(message, 2) for tensor in _each(kind, 1)]
    axes = [axis for tensor in tensors for shape in _each(tensor, 2) for axis in _each(shape, 1)]
    shape = [next(iter(_each(axis, 1)), _text(axis, 2) or "free") for axis in axes]
    dtype = next((ONNX_DTYPES.get(code) for tensor in tensors for code in _each(tensor, 1)), None)
    return {"name": _text(message, 1), "shape": shape, "dtype": dtype, "is_sparse": False}


def of_onnx(data: memoryview) -> dict[str, Any]:
    graph = _each(data, ONNX_GRAPH)[-1]
    weights = {_text(tensor, 8): tensor for tensor in _each(graph, 5)}
    sizes = ([s for s in _each(tensor, 1) if isinstance(s, int)] for tensor in weights.values())
    listed = {value["name"]: value for value in map(_onnx_value, _each(graph, 11))}
    inputs = [value for name, value in listed.items() if name not in weights]
    for value in inputs:  # an input that has a stored value is optional
        if (lengths := value["name"] + "_lengths") in listed.keys() & weights.keys():
            value["lengths"] = lengths
    nodes = _each(graph, 1)
    return {
        "inputs": inputs,
        "outputs": [*map(_onnx_value, _each(graph, 12))],
        "parameters": sum(map(math.prod, sizes)),
        "layers": [{"uid": "", "name": _text(node, 3), "type": _text(node, 4)} for node in nodes],
        "needs_gpu": False,
        "gpu_only": [],
        "python_layers": [],
    }
