"""Small networks, written here as CNTK stores them, converted, run and compared with numpy."""

from pathlib import Path

import numpy
import pytest

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert import onnx_file
from cntk_env.models.convert.whole_network import add_output, translate
from cntk_env.models.dictionary import FLOAT32, Array, Axis, Count, Shape
from cntk_env.models.network import INPUT, OPERATIONS, PARAMETER, Network, output_uid
from cntk_env.models.signature import signature

RANDOM = numpy.random.default_rng(0)


def numbers(*shape):
    return RANDOM.standard_normal(shape, "float32")


class Graph:
    """A network with the one input "x". Shapes are in numpy's order."""

    def __init__(self, data, is_sequence=False):
        self.data, self.axes = data, ["batch", "time"][: 1 + is_sequence]
        self.variables, self.functions, self.facts = [], [], {}
        self._variable("x", INPUT, data.shape[len(self.axes) :])
        self._describe("x", data.shape[len(self.axes) :])

    def _variable(self, uid, kind, shape, **more):
        fixed = {"data_type": FLOAT32, "is_sparse": False, "dynamic_axis": []}
        self.variables.append(
            {"uid": uid, "kind": kind, "shape": Shape(shape[::-1])} | fixed | more
        )

    def _describe(self, uid, shape):
        fixed = {"name": "", "axes": self.axes, "dtype": "float32", "is_sparse": False}
        self.facts[uid] = {"uid": uid, "shape": list(shape)} | fixed

    def weights(self, array):
        uid = f"weights{len(self.variables)}"
        value = Array(FLOAT32, Shape(array.shape[::-1]), memoryview(array.tobytes()))
        self._variable(uid, PARAMETER, array.shape, value=value)
        return uid

    def add(self, op, inputs, shape, **attributes):
        uid = f"{op}{len(self.functions)}"
        entry = {"uid": uid, "op": Count(OPERATIONS.index(op)), "inputs": inputs}
        self.functions.append(entry | {"attributes": attributes})
        self._describe(output_uid(uid), shape)
        return output_uid(uid)

    def run(self):
        import onnxruntime  # once the scratch variables have turned its telemetry off

        root = self.functions[-1]["uid"]
        entries = {"root": root, "inputs": self.variables, "primitive_functions": self.functions}
        described = {"inputs": [self.facts["x"]], "values": self.facts}
        inputs, outputs = signature(described["inputs"], [self.facts[output_uid(root)]])
        outputs[0]["name"] = "y"
        translator = translate(Network(entries), described, inputs)
        add_output(translator, output_uid(root), "y", "float32")
        onnx_file.write(Path("new.onnx"), translator.graph, inputs, outputs)
        return onnxruntime.InferenceSession("new.onnx").run(None, {"x": self.data})[0]


def assert_gives(graph, right):
    numpy.testing.assert_allclose(graph.run(), right, rtol=1e-4, atol=1e-5, equal_nan=False)


@pytest.mark.parametrize(
    ("op", "formula"),
    [
        ("Negate", numpy.negative),
        ("Tanh", numpy.tanh),
        ("Floor", numpy.floor),
        ("ReLU", lambda x: x * (x > 0)),
        ("StableSigmoid", lambda x: 1 / (1 + numpy.exp(-x))),
        ("Sqrt", lambda x: numpy.sqrt(x * (x > 0))),
        ("Softmax", lambda x: numpy.exp(x) / numpy.exp(x).sum((1, 2), keepdims=True)),
    ],
)
def test_a_function_of_one_argument(op, formula):
    graph = Graph(x := numbers(5, 2, 3))
    graph.add(op, ["x"], (2, 3))
    assert_gives(graph, formula(x))


@pytest.mark.parametrize("lead", [(5,), (5, 4)])
def test_a_dense_layer(lead):
    x, weights, bias = numbers(*lead, 2, 3), numbers(2, 3, 4), numbers(4)
    graph = Graph(x, is_sequence=len(lead) == 2)
    product = graph.add("Times", [graph.weights(weights), "x"], (4,), outputRank=Count(1))
    graph.add("Plus", [product, graph.weights(bias)], (4,))
    assert_gives(graph, numpy.tensordot(x, weights, 2) + bias)


@pytest.mark.parametrize(("kind", "formula"), [("Sum", numpy.sum), ("Max", numpy.max)])
def test_a_reduction_counts_axes_from_the_last(kind, formula):
    graph = Graph(x := numbers(5, 2, 3))
    graph.add("ReduceElements", ["x"], (2, 1), axis=Axis(0), reductionOpName=kind)
    assert_gives(graph, formula(x, -1, keepdims=True))


@pytest.mark.parametrize(("op", "step"), [("PastValue", 1), ("FutureValue", -1)])
def test_a_recurrence(op, step):
    graph = Graph(x := numbers(2, 6, 3), is_sequence=True)
    start = graph.weights(numpy.array(0.5, "float32"))
    before = graph.add(op, [output_uid("Plus1"), start], (3,), offset=Count(1))
    graph.add("Plus", ["x", before], (3,))
    assert_gives(graph, x[:, ::step].cumsum(1)[:, ::step] + 0.5)


def test_what_only_serves_training_is_named():
    graph = Graph(numbers(2, 3))
    graph.add("EditDistanceError", ["x", "x"], ())
    with pytest.raises(CntkEnvError, match=r"EditDistanceError .* cannot be exported"):
        graph.run()
