"""The parts of an ONNX file that CNTK's importer uses. The field numbers are onnx.proto's."""

import os

import numpy

from .protobuf_fields import Message, field

MYPY = False
if MYPY:
    from typing import Any, Dict, List

# The types of element that CNTK takes. It computes with the last three as float32.
TYPES = {1: "float32", 10: "float16", 11: "float64", 6: "int32", 7: "int64", 9: "bool"}
TYPE_CODES = {name: code for code, name in TYPES.items()}
FLOAT_FIELDS = {"float32": 4, "float64": 10}
INTEGER_FIELDS = {"float16": 5, "int32": 5, "bool": 5, "int64": 7}
MISREAD_WHEN_RAW = ("bool", "float64")
CNTKS_OPERATOR_SET = 9
ML_DOMAIN = "ai.onnx.ml"


class Refusal(RuntimeError):
    """CNTK would compute something else than the file says, or would crash."""


class Tensor(object):
    """Stored numbers. A type that CNTK lacks is None, and is refused only if a node uses it."""

    def __init__(self, message, folder=""):
        # type: (Message, str) -> None
        self.message, self.folder = message, folder
        self.name, self.shape = message.text(8), message.integers(1)
        self.type = TYPES.get(message.integer(2))  # type: Any
        self.outside = {each.text(1): each.text(2) for each in message.messages(13)}

    @classmethod
    def of(cls, name, array):
        # type: (str, Any) -> Tensor
        start = field(1, [int(x) for x in array.shape]) + field(2, TYPE_CODES[array.dtype.name])
        if array.dtype == bool:
            numbers = field(5, array.astype(int).ravel().tolist())
        else:
            numbers = field(FLOAT_FIELDS.get(array.dtype.name, 9), array.tobytes())
        return cls(Message(numpy.frombuffer(start + numbers + field(8, name), "uint8")))

    def _bytes(self):
        # type: () -> Any
        if not self.outside:
            return self.message.bytes(9 if 9 in self.message.fields else self._float_field())
        location = self.outside.get("location", "")
        path = os.path.join(self.folder, location)
        if os.path.isabs(location) or ".." in location.replace("\\", "/").split("/"):
            raise Refusal("the weights %s are said to lie outside the model's folder" % self.name)
        if not os.path.isfile(path):
            raise Refusal("the weights %s should be in %s, which is missing" % (self.name, path))
        data = numpy.memmap(path, mode="r")[int(self.outside.get("offset", 0)) :]
        return data[: int(self.outside.get("length", len(data)))]

    def _float_field(self):
        # type: () -> int
        return FLOAT_FIELDS.get(self.type, 9)

    def _is_listed(self):
        # type: () -> bool
        return INTEGER_FIELDS.get(self.type) in self.message.fields

    def is_whole(self):
        # type: () -> bool
        count = numpy.prod(self.shape, dtype=float)
        if self._is_listed():
            return bool(self.message.count_integers(INTEGER_FIELDS[self.type]) == count)
        return bool(len(self._bytes()) == count * numpy.dtype(self.type).itemsize)

    def array(self):
        # type: () -> Any
        if not self._is_listed():
            return numpy.array(self._bytes()).view(self.type).reshape(self.shape)
        listed = numpy.array(self.message.integers(INTEGER_FIELDS[self.type]), "int64")
        listed = listed.reshape(self.shape)
        if self.type == "float16":
            return listed.astype("uint16").view("float16")
        return listed.astype(self.type)

    def is_misread(self):
        # type: () -> bool
        """CNTK takes the whole of an outside file for one tensor."""
        is_raw = 9 in self.message.fields or self.outside
        return bool(is_raw and self.type in MISREAD_WHEN_RAW) or bool(
            set(self.outside) & {"offset", "length"}
        )

    def written(self, name, folder):
        # type: (str, str) -> bytes
        """Weights that were outside stay outside, since a message ends at 2 GB."""
        if self.type in MISREAD_WHEN_RAW:
            return bytes(Tensor.of(name, self.array()).message.data.tobytes())
        if not self.outside:
            return bytes(self.message.data.tobytes() + field(8, name))  # the last name counts
        location = "weights%d" % len(os.listdir(folder))
        self._bytes().tofile(os.path.join(folder, location))
        start = field(1, self.shape) + field(2, TYPE_CODES[self.type]) + field(8, name)
        return start + field(13, field(1, "location") + field(2, location)) + field(14, 1)


class Declaration(object):
    """Of an input or a result. A size that is open is None, as is a shape with no rank."""

    def __init__(self, message):
        # type: (Message) -> None
        tensor = message.message(2).message(1)
        self.name, self.type = message.text(1), TYPES.get(tensor.integer(1))
        sizes = tensor.message(2).messages(1)
        shape = [each.integer(1) if 1 in each.fields else None for each in sizes]
        self.shape = shape if 2 in tensor.fields else None
        self.has_nameless_size = any(not each.fields for each in sizes)


def _attribute(message, folder):
    # type: (Message, str) -> Any
    """Files of the first versions do not say an attribute's type."""
    kind = message.integer(20) or {2: 1, 3: 2, 4: 3, 5: 4, 7: 6, 8: 7, 9: 8}.get(
        min(set(message.fields) - {1, 13} or [8])
    )
    readers = {
        1: lambda: ([0.0] + message.floats(2))[-1],
        2: lambda: message.integer(3),
        3: lambda: message.text(4),
        4: lambda: Tensor(message.message(5), folder),
        6: lambda: message.floats(7),
        7: lambda: message.integers(8),
        8: lambda: message.texts(9),
    }  # type: Dict[Any, Any]
    return readers[kind]() if kind in readers else message


class Model(object):
    def __init__(self, path):
        # type: (str) -> None
        with open(path, "rb") as file:
            model = Message(numpy.frombuffer(file.read(), "uint8"))
        graph, folder = model.message(7), os.path.dirname(path)
        self.is_by_cntk = model.text(2) == "CNTK"
        versions = [x.integer(2) for x in model.messages(8) if x.text(1) in ("", "ai.onnx")]
        self.operator_set = max(versions or [1])
        self.tensors = [Tensor(each, folder) for each in graph.messages(5)]
        self.inputs = [Declaration(each) for each in graph.messages(11)]
        self.outputs = [each.text(1) for each in graph.messages(12)]
        declared = map(Declaration, graph.messages(11) + graph.messages(12) + graph.messages(13))
        self.is_plainly_declared = all(x.type and not x.has_nameless_size for x in declared)
        self.nodes = [
            {
                "inputs": node.texts(1),
                "outputs": node.texts(2),
                "name": node.text(3),
                "operator": node.text(4),
                "attributes": {x.text(1): _attribute(x, folder) for x in node.messages(5)},
                "domain": node.text(7),
            }
            for node in graph.messages(1)
        ]


def _written_attribute(name, value):
    # type: (str, Any) -> bytes
    is_list = isinstance(value, list)
    sample = (value + [0])[0] if is_list else value
    place = 0 if isinstance(sample, float) else 1 if hasattr(sample, "bit_length") else 2
    number, kind = (7 + place, 6 + place) if is_list else (2 + place, 1 + place)
    return field(1, name) + field(number, value) + field(20, kind)


def _written_node(node):
    # type: (Any) -> bytes
    names = sorted(set(node.attributes) - node.outdated)
    attributes = [_written_attribute(name, node.attributes[name]) for name in names]
    start = field(1, node.inputs) + field(2, node.outputs) + field(3, node.name)
    return start + field(4, node.operator) + field(5, attributes) + field(7, node.domain)


def _declared(name, kind, shape):
    # type: (str, str, Any) -> bytes
    tensor = field(1, TYPE_CODES[kind])
    if shape is not None:
        tensor += field(
            2, field(1, [field(2, "open") if x is None else field(1, x) for x in shape])
        )
    return field(1, name) + field(2, field(1, tensor))


def write(folder, graph, nodes, outputs):
    # type: (str, Any, List[Any], List[str]) -> str
    """Writes these nodes of a checked graph, with what they use, and gives the file's name."""
    made = {name for node in nodes for name in node.outputs}
    used = sorted({name for node in nodes for name in node.inputs} - made - {""})
    body = b"".join(
        [
            field(1, [_written_node(each) for each in nodes]),
            field(2, "checked"),
            field(5, [graph.tensors[x].written(x, folder) for x in used if x in graph.tensors]),
            field(11, [_declared(x, graph.types[x], graph.shapes[x]) for x in used]),
            field(12, [_declared(x, graph.types[x], None) for x in outputs]),
        ]
    )
    versions = [field(1, "") + field(2, CNTKS_OPERATOR_SET), field(1, ML_DOMAIN) + field(2, 1)]
    path = os.path.join(folder, "model.onnx")
    with open(path, "wb") as file:
        file.writelines([field(1, 4), field(8, versions), field(7, body)])
    return path
