"""Seeded models of one operator, with what the node tests lack: batches, open sizes and old forms.

onnxruntime gives the answers.
"""

import numpy
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from .cases import Case

FAMILIES = []


def family(function):
    FAMILIES.append(function)
    return function


class Draw:
    """A family calls `x` for its input, and `node` for each node. The last gives the outputs."""

    def __init__(self, seed):
        self.random = numpy.random.RandomState(seed)
        self.version = self.pick(7, 8, 9, 9, 9, 10, 11, 13, 18)
        self.nodes, self.stored = [], []

    def pick(self, *choices):
        return choices[self.random.randint(len(choices))]

    def integers(self, lowest, highest, count):
        return self.random.randint(lowest, highest + 1, count).tolist()

    def numbers(self, *shape):
        return numpy.asarray(self.random.uniform(-2, 2, shape), "float32")

    def x(self, *shape, open_axis=0):
        self.input, self.sizes = self.numbers(*shape), list(shape)
        if self.pick(True, False, False):
            self.sizes[open_axis] = "open"
        return "x"

    def any_x(self, fewest=1):
        shape = self.integers(1, 4, self.random.randint(fewest, 5))
        return self.x(*shape), shape

    def axes(self, rank, count=None):
        axes = self.random.permutation(rank)[: count or self.random.randint(rank) + 1].tolist()
        return [axis - rank * self.pick(0, self.version >= 11) for axis in axes]

    def store(self, value):
        tensor = numpy_helper.from_array(numpy.asarray(value), f"w{len(self.stored)}")
        self.stored.append(tensor)
        return tensor.name

    def weights(self, *shape):
        return self.store(self.numbers(*shape))

    def node(self, operator, *inputs, results=1, since=None, **attributes):
        """From the operator set `since`, the attributes are inputs, in their order."""
        if since and self.version >= since:
            inputs, attributes = inputs + tuple(map(self.store, attributes.values())), {}
        names = [f"y{len(self.nodes)}_{place}" for place in range(results)]
        given = {name: value for name, value in attributes.items() if value is not None}
        name = self.pick("", names[0], f"node {len(self.nodes)}")
        self.nodes.append(helper.make_node(operator, inputs, names, name, **given))
        return names[0]


@family
def pairs(draw):
    x, shape = draw.any_x()
    other = draw.weights(*[draw.pick(size, 1) for size in shape[draw.pick(0, 1, 4) :]])
    operator = draw.pick(
        "Add", "Sub", "Mul", "Div", "Greater", "Less", "Max", "Mean", "Sum", "PRelu"
    )
    draw.node(operator, *[x, other][:: 1 if operator == "PRelu" else draw.pick(1, -1)])


@family
def casts(draw):
    whole = draw.node("Cast", draw.any_x()[0], to=draw.pick(TensorProto.INT64, TensorProto.BOOL))
    draw.node("Cast", whole, to=TensorProto.FLOAT)


@family
def masks(draw):
    x, shape = draw.any_x()
    stored = draw.store(draw.numbers(shape[-1]) > 0)
    draw.node(draw.pick("And", "Or", "Xor"), draw.node("Less", x, draw.weights()), stored)


@family
def reductions(draw):
    x, shape = draw.any_x()
    name = draw.pick("Max", "Min", "Mean", "Prod", "L1", "L2", "LogSumExp", "SumSquare", "Sum")
    draw.version = min(draw.version, 11)
    axes = draw.pick(None, draw.axes(len(shape)))
    draw.node("Reduce" + name, x, axes=axes, keepdims=draw.pick(None, 0))


@family
def along_an_axis(draw):
    x, shape = draw.any_x(2)
    operator = draw.pick(
        "Softmax", "Softmax", "LogSoftmax", "Hardmax", "ArgMax", "ArgMin", "Flatten"
    )
    keeps_axis = draw.pick(0, None) if "Arg" in operator else None
    draw.node(operator, x, axis=draw.pick(None, *draw.axes(len(shape))), keepdims=keeps_axis)


@family
def largest(draw):
    x, shape = draw.any_x()
    (axis,), draw.version = draw.axes(len(shape), 1), max(draw.version, 10)
    count = draw.store([draw.random.randint(shape[axis]) + 1])
    draw.node("TopK", x, count, axis=axis, results=2)


@family
def reshapes(draw):
    x, shape = draw.any_x(2)
    rest = int(numpy.prod(shape[1:]))
    wanted = draw.pick(
        [0, -1], [-1, rest], [0, rest, 1], [-1], [0, 1, 1, 1, -1], [-1, *shape[:0:-1]]
    )
    draw.node("Reshape", x, draw.store(wanted))


@family
def axes_of_one(draw):
    x, shape = draw.any_x()
    axes = draw.axes(len(shape) + 2, 2)
    longer = draw.node("Unsqueeze", x, since=13, axes=axes)
    draw.node("Squeeze", longer, since=13, axes=axes[: draw.pick(1, 2)])


@family
def rearrangements(draw):
    x, shape = draw.any_x()
    (axis,) = draw.axes(len(shape), 1)
    kind = draw.pick("Transpose", "Concat", "Gather", "Pad")
    if kind == "Transpose":
        draw.node(kind, x, perm=draw.pick(None, draw.random.permutation(len(shape)).tolist()))
    elif kind == "Concat":
        draw.node(kind, x, draw.node("Neg", x), axis=axis)
    elif kind == "Gather":
        places = draw.random.randint(-shape[axis], shape[axis], draw.pick((), 3, (2, 2)))
        draw.node(kind, x, draw.store(places), axis=axis)
    else:
        draw.node(kind, x, since=11, pads=draw.integers(0, 2, 2 * len(shape)))


@family
def slices(draw):
    x, shape = draw.any_x()
    axes = draw.axes(len(shape))
    starts = [draw.pick(0, -1, shape[axis] // 2) for axis in axes]
    ends = [draw.pick(shape[axis], 2**63 - 1, 2**31 - 1, 2**40) for axis in axes]
    draw.node("Slice", x, since=10, starts=starts, ends=ends, axes=axes)


def _window(draw, channels):
    rank = draw.pick(1, 2, 2, 2, 3)
    x = draw.x(draw.pick(1, 3), channels, *draw.integers(4, 9, rank))
    kernel = draw.integers(1, 4, rank)
    settings = {"kernel_shape": kernel, "strides": draw.pick(None, draw.integers(1, 3, rank))}
    if draw.pick(True, False):
        return x, kernel, settings | {"pads": [draw.random.randint(size) for size in 2 * kernel]}
    is_sparse = any(
        stride > size for stride, size in zip(settings["strides"] or kernel, kernel, strict=True)
    )
    modes = [None, "VALID"] + ["SAME_UPPER", "SAME_LOWER"] * (
        not is_sparse
    )  # onnxruntime crops then
    return x, kernel, settings | {"auto_pad": draw.pick(*modes)}


@family
def convolutions(draw):
    groups = draw.pick(1, 1, 2, 4)
    x, kernel, settings = _window(draw, 4)
    if "pads" in settings:
        settings["dilations"] = draw.pick(None, [2 if size < 3 else 1 for size in kernel])
    weights = [draw.weights(8, 4 // groups, *kernel), draw.weights(8)]
    draw.node("Conv", x, *weights[: draw.pick(1, 2)], group=groups, **settings)


@family
def transposed_convolutions(draw):
    x, kernel, settings = _window(draw, 2)
    if settings["strides"] and "pads" in settings:
        settings["output_padding"] = [draw.random.randint(each) for each in settings["strides"]]
    weights = [draw.weights(2, 3, *kernel), draw.weights(3)]
    draw.node("ConvTranspose", x, *weights[: draw.pick(1, 2)], **settings)


@family
def poolings(draw):
    x, _, settings = _window(draw, 2)
    kind = draw.pick(
        "MaxPool", "MaxPool", "AveragePool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool"
    )
    if kind == "AveragePool":
        settings["count_include_pad"] = draw.pick(None, 1)
    draw.node(kind, x, **{} if "Global" in kind else settings)


@family
def images(draw):
    kind = draw.pick(
        "BatchNormalization", "LRN", "DepthToSpace", "SpaceToDepth", "MeanVarianceNormalization"
    )
    is_any_rank = kind == "BatchNormalization"
    x = draw.x(draw.pick(1, 3), 8, *[4, 6, 2][: draw.pick(0, 1, 2, 3) if is_any_rank else 2])
    if is_any_rank:
        statistics = [draw.weights(8) for _ in range(3)] + [draw.store(abs(draw.numbers(8)))]
        draw.node(kind, x, *statistics, epsilon=draw.pick(None, 0.25))
    elif kind == "LRN":
        draw.node(kind, x, size=draw.pick(3, 5), alpha=0.5, beta=0.5, bias=2.0)
    else:
        draw.version = max(draw.version, 9)
        draw.node(kind, x, blocksize=2 if "Space" in kind else None)


@family
def products(draw):
    rows, inner, columns = draw.integers(1, 4, 3)
    if draw.pick(True, False):
        starts = [draw.pick((), (), (1,), (2,), (3, 2)) for _ in range(2)]
        draw.node(
            "MatMul", draw.x(*starts[0], rows, inner), draw.weights(*starts[1], inner, columns)
        )
        return
    left, right = draw.pick(0, 1), draw.pick(0, 1)
    x = draw.x(*[rows, inner][:: 1 - 2 * left], open_axis=left)
    weights = draw.weights(*[inner, columns][:: 1 - 2 * right])
    bias = draw.weights(*draw.pick((), (columns,), (1, columns)))
    draw.node("Gemm", x, weights, bias, transA=left, transB=right, alpha=0.5, beta=2.0)


@family
def recurrences(draw):
    kind, direction = (
        draw.pick("LSTM", "GRU", "RNN"),
        draw.pick("forward", "reverse", "bidirectional"),
    )
    count, rows, batch = (
        1 + (direction == "bidirectional"),
        2 * {"LSTM": 4, "GRU": 3, "RNN": 1}[kind],
        draw.pick(1, 3),
    )
    x = draw.node("Tanh", draw.x(draw.pick(1, 4), batch, 3))
    inputs = [
        draw.weights(count, rows, 3),
        draw.weights(count, rows, 2),
        draw.weights(count, 2 * rows),
        "",
    ]
    inputs += [draw.weights(count, batch, 2), draw.weights(count, batch, 2), draw.weights(count, 6)]
    inputs = inputs[: draw.pick(2, 3, 5, 7 if kind == "LSTM" else 5)]
    activations = draw.pick(
        None,
        {
            "LSTM": ["HardSigmoid", "Tanh", "Relu"],
            "GRU": ["HardSigmoid", "Softsign"],
            "RNN": ["Relu"],
        }[kind]
        * count,
    )
    draw.node(
        kind,
        x,
        *inputs,
        hidden_size=2,
        direction=direction,
        activations=activations,
        results=draw.pick(1, 2),
    )


def draw_case(seed):
    """Gives None for a model that onnxruntime does not run."""
    draw, make = Draw(seed), FAMILIES[seed % len(FAMILIES)]
    make(draw)
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, draw.sizes)
    outputs = [helper.make_empty_tensor_value_info(name) for name in draw.nodes[-1].output]
    graph = helper.make_graph(
        draw.nodes[:: draw.pick(1, 1, -1)], "drawn", [x], outputs[:: draw.pick(1, -1)], draw.stored
    )
    versions = [helper.make_opsetid("", draw.version)]
    model = helper.make_model(graph, opset_imports=versions, ir_version=4)
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    errors = onnxruntime.capi.onnxruntime_pybind11_state
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        answers = session.run(None, {"x": draw.input})
    except (errors.Fail, errors.InvalidArgument, errors.NotImplemented):
        return None
    for output, answer in zip(model.graph.output, answers, strict=True):
        output.type.tensor_type.elem_type = helper.np_dtype_to_tensor_dtype(answer.dtype)
    return Case(f"{make.__name__}_{seed}", model.SerializeToString(), {"x": draw.input}, answers)


def damaged(case, seed):
    """The same model with a few bytes changed. It has no answers, but must not kill Python."""
    random, data = numpy.random.RandomState(seed), bytearray(case.model)
    for place in random.randint(len(data), size=random.randint(1, 3)):
        is_small_change = random.rand() < 0.7
        data[place] = (
            data[place] + random.choice([-2, -1, 1, 2]) if is_small_change else random.randint(256)
        ) % 256
    return Case(f"damaged_{seed}", bytes(data), case.inputs, None)
