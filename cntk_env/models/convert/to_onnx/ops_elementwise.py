"""The primitives that work on each number alone."""

from dataclasses import replace

from cntk_env.models.convert.call import Call, Value
from cntk_env.models.convert.to_onnx.builder import Builder, translates
from cntk_env.models.network import Network, output_uid

RENAMED = {"Negate": "Neg", "ReLU": "Relu", "ELU": "Elu"}
RENAMED |= {"Minus": "Sub", "ElementTimes": "Mul"}
SAME_NAME = "Tanh Exp Floor Abs Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Atanh".split()  # noqa: SIM905
COMPARISONS = {"Equal": "Equal", "Less": "Less", "Greater": "Greater"}
COMPARISONS |= {"LessEqual": "LessOrEqual", "GreaterEqual": "GreaterOrEqual"}
ARITHMETIC = {*RENAMED, *SAME_NAME, *COMPARISONS, "NotEqual", "Plus", "Sigmoid", "StableSigmoid"}
ARITHMETIC |= {"Log", "Sqrt", "Reciprocal", "Pow", "LogPlus", "Clip", "Select"}
UNCHANGED = ("NoOp", "Pass", "StopGradient", "Dropout")
SMALLEST_LOGGED, LOG_OF_LESS = 1e-37, -85.1  # CNTK's own


def _operands(graph: Builder, call: Call) -> list[str]:
    """ONNX broadcasts a value with no dynamic axis as CNTK does."""
    lead, rank = call.result.lead, call.result.rank
    return [graph.aligned(x, lead, rank) if x.lead else x.name for x in call.inputs]


@translates(*UNCHANGED, "LabelsToGraph", "ToBatchAxis", "UnpackBatchAxis")
def unchanged(graph: Builder, call: Call) -> str:
    return call.inputs[0].name


@translates("Cast")
def cast(graph: Builder, call: Call) -> str:
    return call.inputs[0].name  # every operand has been given the result's type


@translates("Assign")
def assign(graph: Builder, call: Call) -> str:
    return call.inputs[1].name


@translates(*RENAMED, *SAME_NAME)
def one_for_one(graph: Builder, call: Call) -> str:
    return graph.op(RENAMED.get(call.function.op, call.function.op), *_operands(graph, call))


def _with_bias(graph: Builder, x: Value, bias: Value) -> str | None:
    """Gives the dense layer or convolution that makes x once more, with that bias of its own."""
    layer = graph.makers.get(x.name)
    if not layer or layer.op not in ("Gemm", "Conv", "ConvTranspose") or layer.inputs[2:]:
        return None
    one_for_each_map = (x.shape[0], *[1] * (x.rank - 1))
    fits = bias.shape[-x.rank :] == one_for_each_map and set(bias.shape[: -x.rank]) <= {1}
    if x.lead != 1 or bias.name not in graph.arrays or not fits:
        return None
    return graph.op(layer.op, *layer.inputs, graph.flat(bias), **layer.attributes)


@translates("Plus")
def plus(graph: Builder, call: Call) -> str:
    for uid, x, other in zip(call.operands, call.inputs, call.inputs[::-1], strict=True):
        if len(call.network.users[uid]) == 1 and (name := _with_bias(graph, x, other)):
            return graph.aligned(replace(x, name=name), 1, call.result.rank)
    return graph.op("Add", *_operands(graph, call))


def feeds_only_layers(network: Network, uid: str) -> bool:
    """Tells whether the value only goes into weighted sums, in which a tiny part is lost."""
    return all(
        feeds_only_layers(network, output_uid(user.uid))
        if user and user.op in UNCHANGED
        else user and user.op in ("Times", "Convolution")
        for user in network.users[uid]
    )


@translates("Sigmoid", "StableSigmoid")
def sigmoid(graph: Builder, call: Call) -> str:
    """onnxruntime's own is coarse below -12 and 0 at -20, which is wrong for a probability."""
    (x,), uid = call.inputs, output_uid(call.function.uid)
    is_a_gate = all(
        user and user.op in ("ElementTimes", "Minus") for user in call.network.users[uid]
    )
    if (graph.is_in_loop and is_a_gate) or feeds_only_layers(call.network, uid):
        return graph.op("Sigmoid", x)
    if x.dtype == "float64":  # which Softplus lacks
        return graph.op("Reciprocal", graph.op("Add", graph.op("Exp", graph.op("Neg", x)), 1.0))
    # This form has a finite gradient everywhere, for those who go on training.
    return graph.op("Exp", graph.op("Neg", graph.op("Softplus", graph.op("Neg", x))))


@translates(*COMPARISONS)
def compare(graph: Builder, call: Call) -> str:
    return graph.cast(graph.op(COMPARISONS[call.function.op], *_operands(graph, call)))


@translates("NotEqual")
def not_equal(graph: Builder, call: Call) -> str:
    return graph.cast(graph.op("Not", graph.op("Equal", *_operands(graph, call))))


# Where these four are not defined, CNTK has an answer of its own.


def clipped_log(graph: Builder, x: str | Value) -> str:
    return graph.op("Where", graph.op("Less", x, SMALLEST_LOGGED), LOG_OF_LESS, graph.op("Log", x))


@translates("Log")
def log(graph: Builder, call: Call) -> str:
    return clipped_log(graph, call.inputs[0])


@translates("Sqrt")
def square_root(graph: Builder, call: Call) -> str:
    return graph.op("Sqrt", graph.op("Relu", call.inputs[0]))


@translates("Reciprocal")
def reciprocal(graph: Builder, call: Call) -> str:
    (x,) = call.inputs
    return graph.op("Where", graph.op("Equal", x, 0.0), 0.0, graph.op("Reciprocal", x))


@translates("Pow")
def power(graph: Builder, call: Call) -> str:
    base, exponent = _operands(graph, call)
    is_zero = graph.op("And", graph.op("Equal", base, 0.0), graph.op("Less", exponent, 0.0))
    return graph.op("Where", is_zero, 0.0, graph.op("Pow", base, exponent))


@translates("LogPlus")
def log_plus(graph: Builder, call: Call) -> str:
    larger, smaller = (graph.op(which, *_operands(graph, call)) for which in ("Max", "Min"))
    return graph.op("Add", larger, graph.op("Softplus", graph.op("Sub", smaller, larger)))


@translates("StraightThrough")
def sign(graph: Builder, call: Call) -> str:
    return graph.op("Where", graph.op("Greater", call.inputs[0], 0.0), 1.0, -1.0)


@translates("Clip")
def clip(graph: Builder, call: Call) -> str:
    x, least, most = _operands(graph, call)
    return graph.op("Where", graph.op("Less", x, least), least, graph.op("Min", x, most))


@translates("Select")
def select(graph: Builder, call: Call) -> str:
    flag, then, otherwise = _operands(graph, call)
    return graph.op("Where", graph.op("Equal", flag, 0.0), otherwise, then)


@translates("ConstantOp")
def filled(graph: Builder, call: Call) -> str:
    return graph.op("Expand", float(call["fillValue"]), graph.op("Shape", call.inputs[0]))


@translates("RandomDistribution")
def random_numbers(graph: Builder, call: Call) -> str:
    shape = graph.op("Shape", call.inputs[0]) if call.inputs else [*call.result.shape]
    like = graph.cast(graph.op("Expand", 0.0, shape), "float32")
    kind, settings = call["randomDistributionType"], [*map(float, call["randomDistributionArgs"])]
    if kind == "normal":
        return graph.cast(graph.op("RandomNormalLike", like, mean=settings[0], scale=settings[1]))
    low, high = settings if kind == "uniform" else (0.0, 1.0)
    drawn = graph.cast(graph.op("RandomUniformLike", like, low=low, high=high))
    if kind == "bernoulli":
        return graph.cast(graph.op("Less", drawn, settings[0]))
    if kind == "gumbel":
        standard = clipped_log(graph, graph.op("Neg", clipped_log(graph, drawn)))
        return graph.op("Sub", settings[0], graph.op("Mul", settings[1], standard))
    return drawn
