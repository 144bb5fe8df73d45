"""The primitives that work on each number alone."""

import math
from collections.abc import Sequence

from cntk_env.models.convert.call import Call, Unsupported, Value
from cntk_env.models.convert.to_pytorch.builder import Builder, listed, literal, translates
from cntk_env.models.network import output_uid

SAME_NAME = "Sigmoid Tanh Exp Floor Abs Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Atanh"
FUNCTIONS = {"ReLU": "F.relu", "ELU": "F.elu", "StableSigmoid": "torch.sigmoid"}
FUNCTIONS |= {name: f"torch.{name.lower()}" for name in SAME_NAME.split()}
FUNCTIONS |= {"Log": "safe_log", "Sqrt": "safe_sqrt"}
FUNCTIONS |= {"StraightThrough": "straight_through"}
ARITHMETIC = {"Plus": "+", "Minus": "-", "ElementTimes": "*"}
COMPARISONS = {"Equal": "==", "NotEqual": "!=", "Less": "<", "LessEqual": "<="}
COMPARISONS |= {"Greater": ">", "GreaterEqual": ">="}


def _tensors(code: Builder, call: Call) -> list[str]:
    """PyTorch broadcasts a value with no dynamic axis as CNTK does."""
    lead, rank = call.result.lead, call.result.rank
    return [code.aligned(x, lead, rank) if x.lead else x.name for x in call.inputs]


def _operands(code: Builder, call: Call) -> list[str]:
    """A constant is written as its number, where another operand has all the result's axes."""
    tensors = _tensors(code, call)
    others = [x for x in call.inputs if x.name not in code.numbers]
    if not any(x.lead or x.rank == call.result.rank for x in others):
        return tensors
    pairs = zip(call.inputs, tensors, strict=True)
    return [code.number_or_name(x) if x.name in code.numbers else name for x, name in pairs]


def _a_tensor_among(code: Builder, operands: Sequence[Value]) -> str:
    return next((x for x in operands if x.name not in code.numbers), operands[0]).name


@translates("NoOp", "Pass", "LabelsToGraph", "ToBatchAxis", "UnpackBatchAxis", "Cast")
def unchanged(code: Builder, call: Call) -> str:
    """A module computes in one type, and so needs no cast."""
    if call.function.op in ("NoOp", "Cast"):
        code.members.note_rearrangement(call.function, output_uid(call.function.uid), lambda x: x)
    return call.inputs[0].name


@translates("StopGradient")
def detached(code: Builder, call: Call) -> str:
    name = call.inputs[0].name
    return name if name in code.ids or name in code.integers else code.let(f"{name}.detach()")


@translates("Assign")
def assign(code: Builder, call: Call) -> str:
    raise Unsupported("it changes a weight as it runs. Name other nodes after --outputs")


@translates("Dropout")
def dropout(code: Builder, call: Call) -> str:
    constructor = f"nn.Dropout({call['dropoutRate']:.7g})"
    layer = code.members.layer("dropout", [call.function], constructor, {})
    return code.let_anew(f"{layer}({call.inputs[0].name})")


@translates(*FUNCTIONS)
def one_for_one(code: Builder, call: Call) -> str:
    source, order = code.permuted.get(call.inputs[0].name, (call.inputs[0].name, []))
    name = code.let(f"{FUNCTIONS[call.function.op]}({source})")
    return code.permute(name, order) if order else name


@translates("Reciprocal")
def reciprocal(code: Builder, call: Call) -> str:
    name = code.let(f"safe_reciprocal({call.inputs[0].name})")
    if number := code.numbers.get(call.inputs[0].name):
        code.divisors[name] = number
    return name


@translates("Negate")
def negate(code: Builder, call: Call) -> str:
    return code.let(f"-{call.inputs[0].name}")


@translates(*ARITHMETIC)
def arithmetic(code: Builder, call: Call) -> str:
    if call.function in code.absorbed:
        return code.absorbed[call.function]
    x, factor = call.inputs
    if (
        call.function.op == "ElementTimes"
        and factor.name in code.divisors
        and x.rank >= factor.rank
    ):
        return code.let(f"{x.name} / {literal(code.divisors[factor.name])}")
    return code.let(f" {ARITHMETIC[call.function.op]} ".join(_operands(code, call)))


@translates(*COMPARISONS)
def compare(code: Builder, call: Call) -> str:
    truth = code.let(f" {COMPARISONS[call.function.op]} ".join(_operands(code, call)))
    name = code.as_numbers(truth, _a_tensor_among(code, call.inputs))
    code.truths[name] = truth
    return name


@translates("Pow")
def power(code: Builder, call: Call) -> str:
    base, exponent = _operands(code, call)
    if code.numbers.get(call.inputs[1].name, -1) >= 0:
        return code.let(f"({base}) ** {exponent}")
    return code.let(f"safe_power({listed(_tensors(code, call))})")


@translates("LogPlus")
def log_plus(code: Builder, call: Call) -> str:
    operands = _operands(code, call)
    if "0" in operands:
        return code.let(f"F.softplus({operands[operands[0] == '0']})")
    return code.let(f"torch.logaddexp({listed(_tensors(code, call))})")


@translates("Clip")
def clip(code: Builder, call: Call) -> str:
    x, *limits = call.inputs
    least, most = (code.numbers.get(each.name, math.nan) for each in limits)
    if least <= most and x.rank == call.result.rank:
        return code.let(f"{x.name}.clamp({literal(least)}, {literal(most)})")
    return code.let(f"clip({listed(_tensors(code, call))})")


@translates("Select")
def select(code: Builder, call: Call) -> str:
    flag, *choices = call.inputs
    flags, *tensors = _tensors(code, call)
    if flag.name in code.numbers:  # a switch, as Keras has many
        chosen = choices[code.numbers[flag.name] == 0]
        if (chosen.lead, chosen.shape) == (call.result.lead, call.result.shape):
            return chosen.name
    is_typed = any(x.name not in code.numbers for x in choices)
    values = _operands(code, call)[1:] if is_typed else tensors
    return code.let(f"torch.where({code.truths.get(flags, f'{flags} != 0')}, {listed(values)})")


@translates("ConstantOp")
def filled(code: Builder, call: Call) -> str:
    return code.let(f"torch.full_like({call.inputs[0].name}, {literal(call['fillValue'])})")


@translates("RandomDistribution")
def random_numbers(code: Builder, call: Call) -> str:
    kind, settings = call["randomDistributionType"], [*map(literal, call["randomDistributionArgs"])]
    empty = f"{code.members.one()}.new_empty({call.result.shape})"
    empty = f"torch.empty_like({call.inputs[0].name})" if call.inputs else empty
    if kind == "gumbel":
        return code.let_anew(f"{settings[0]} - {settings[1]} * safe_log({empty}.exponential_())")
    method = {"normal": "normal_", "uniform": "uniform_", "bernoulli": "bernoulli_"}[kind]
    return code.let_anew(f"{empty}.{method}({listed(settings)})")
