"""Small networks, written here as CNTK stores them, converted, run and compared with numpy."""

from pathlib import Path

import numpy
import onnx
import pytest

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.to_onnx.builder import Builder
from cntk_env.models.convert.to_onnx.whole_network import Translation
from cntk_env.models.dictionary import DYNAMIC, FLOAT32, Array, Axis, Count, Shape
from cntk_env.models.network import INPUT, OPERATIONS, PARAMETER, Network, output_uid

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

    def weights(self, array, **more):
        uid = f"weights{len(self.variables)}"
        value = Array(FLOAT32, Shape(array.shape[::-1]), memoryview(array.tobytes()))
        self._variable(uid, PARAMETER, array.shape, value=value, **more)
        return uid

    def add(self, op, inputs, shape, **attributes):
        uid = f"{op}{len(self.functions)}"
        entry = {"uid": uid, "op": Count(OPERATIONS.index(op)), "inputs": inputs}
        self.functions.append(entry | {"attributes": attributes})
        self._describe(output_uid(uid), shape)
        return output_uid(uid)

    def write(self, ids=(), no_time=False, operator_set=17):
        root = self.functions[-1]["uid"]
        entries = {"root": root, "inputs": self.variables, "primitive_functions": self.functions}
        ends = {"inputs": [self.facts["x"]], "outputs": [self.facts[output_uid(root)]]}
        network = Network(entries)
        interface = Interface(network, ends | {"values": self.facts}, ids, no_time)
        translation = Translation(network, interface, Builder(operator_set))
        return onnx.load(translation.write(Path("new.onnx"), interface.outputs)[0]).graph

    def run(self, fed=None, **options):
        import onnxruntime  # once the scratch variables have turned its telemetry off

        self.write(**options)
        session = onnxruntime.InferenceSession("new.onnx")
        return session.run(None, {"x": self.data} | (fed or {}))[0]


def assert_gives(graph, right, fed=None, **options):
    found = graph.run(fed, **options)
    numpy.testing.assert_allclose(found, right, rtol=1e-4, atol=1e-5, equal_nan=False)
    assert found.shape == right.shape


def operators(graph):
    return [node.op_type for node in graph.node]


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


@pytest.mark.parametrize(("op", "step"), [("PastValue", 1), ("FutureValue", -1)])
def test_the_padding_of_a_batch_is_left_out(op, step):
    x, lengths, right = numbers(3, 6, 2), numpy.array([5, 1, 3]), numpy.zeros((3, 6, 2))
    for number, length in enumerate(lengths):
        right[number, :length] = x[number, :length][::step].cumsum(0)[::step]
        x[number, length:] = numpy.nan
    graph = Graph(x, is_sequence=True)
    start = graph.weights(numpy.array(0, "float32"))
    before = graph.add(op, [output_uid("Plus1"), start], (2,), offset=Count(1))
    graph.add("Plus", ["x", before], (2,))
    assert_gives(graph, right, {"x_lengths": lengths})


@pytest.mark.parametrize("op", ["Sigmoid", "StableSigmoid"])
def test_a_small_probability_keeps_its_digits(op):
    graph = Graph(x := numpy.float32([[-80, -40, -20, -13, 0, 13, 200]]))
    graph.add(op, ["x"], (7,))
    numpy.testing.assert_allclose(graph.run(), 1 / (1 + numpy.exp(-x.astype(float))), rtol=2e-5)


@pytest.mark.parametrize("operator_set", [13, 17, 18, 21])
def test_all_static_axes_in_their_old_spelling(operator_set):
    graph = Graph(x := numbers(5, 4, 2, 3), is_sequence=True)
    axis = Axis(DYNAMIC - 1, f"staticAxis_{DYNAMIC - 1}")
    graph.add("ReduceElements", ["x"], (), axis=axis, reductionOpName="Max")
    assert_gives(graph, x.max((2, 3)), operator_set=operator_set)


def test_a_channel_stride_of_minus_one():
    x, kernels = numbers(2, 3, 4, 4), numbers(5, 3, 1, 1)
    graph, sliding = Graph(x), {"strides": Shape([1, 1, -1]), "autoPadding": [True] * 3}
    inputs = [graph.weights(kernels), "x"]
    graph.add("Convolution", inputs, (5, 4, 4), sharing=[True], transpose=False, **sliding)
    assert_gives(graph, numpy.einsum("bchw,mc->bmhw", x, kernels[:, :, 0, 0]))
    assert operators(graph.write()) == ["Conv"]


def test_a_dense_layer_is_one_node_with_cntks_names():
    graph = Graph(numbers(5, 1, 3), is_sequence=True)
    weights = graph.weights(numbers(3, 4), name="to the scores")
    product = graph.add("Times", [weights, "x"], (4,), outputRank=Count(1))
    graph.add("Plus", [product, graph.weights(numbers(4), name="b")], (4,))
    (node,) = graph.write(no_time=True).node
    assert (node.op_type, node.input) == ("Gemm", ["x", "to the scores", "b"])


def test_a_time_axis_that_is_used_stays():
    graph = Graph(numbers(2, 6, 3), is_sequence=True)
    graph.add("PastValue", ["x", graph.weights(numbers(3))], (3,), offset=Count(1))
    with pytest.raises(CntkEnvError, match=r"since PastValue .* uses it"):
        graph.write(no_time=True)


@pytest.mark.parametrize("is_delayed", [False, True])
def test_ids_are_looked_up(is_delayed):
    ids, table = numpy.array([[4, 0, -1], [2, 2, 3]]), numbers(5, 2)
    rows = (ids[..., None] == numpy.arange(5)).astype("float32")
    graph, words = Graph(rows, is_sequence=True), "x"
    if is_delayed:
        zero = graph.weights(numpy.array(0, "float32"))
        words = graph.add("PastValue", ["x", zero], (5,), offset=Count(1))
        rows = numpy.pad(rows, [(0, 0), (1, 0), (0, 0)])[:, :-1]
    graph.add("Times", [graph.weights(table), words], (2,), outputRank=Count(1))
    assert_gives(graph, rows @ table, {"x": ids}, ids=["x"])
    assert not {"MatMul", "Gemm", "Equal"} & {*operators(graph.write(ids=["x"]))}


def test_what_only_serves_training_is_named():
    graph = Graph(numbers(2, 3))
    graph.add("EditDistanceError", ["x", "x"], ())
    with pytest.raises(CntkEnvError, match=r"EditDistanceError .* cannot be exported"):
        graph.run()
