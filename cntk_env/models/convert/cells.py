"""Recognises a loop that is a plain LSTM or GRU, whoever wrote it, and reads its weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy

from cntk_env.models.convert.arrays import as_numpy
from cntk_env.models.network import Function, Network, output_uid

ACTIVATIONS = {"Sigmoid": "Sigmoid", "StableSigmoid": "Sigmoid", "Tanh": "Tanh", "ReLU": "Relu"}
BIAS = ""
Linear = dict[str, Any]  # a sum: for each value the matrix that it is multiplied by, and the bias


@dataclass(frozen=True)
class Cell:
    op: str
    gates: list[Linear]  # in ONNX's order
    fed_back: list[str]  # for each gate, the value that carries the earlier output into it
    activations: list[str]
    delays: list[Function]  # that of the output, and for an LSTM that of the memory
    weights: dict[str, str]  # for each key of the gates, the uid of its first matrix or bias

    @property
    def sources(self) -> list[str]:
        """Lists the sequences that the gates read from outside the loop."""
        pairs = zip(self.gates, self.fed_back, strict=True)
        return [*{uid: None for gate, own in pairs for uid in gate if uid not in (BIAS, own)}]


class _Reader:
    def __init__(
        self,
        network: Network,
        facts: dict[str, Any],
        loop: list[Function],
        width: int,
        looked_up: set[str],
        stand_ins: dict[str, Any],
    ) -> None:
        self.network, self.facts, self.loop, self.width = network, facts, set(loop), width
        self.looked_up, self.stand_ins = looked_up, stand_ins
        self.weights: dict[str, str] = {}

    def made_by(self, uid: str, *ops: str) -> list[str]:
        """Returns the operands, if that is how the value is made."""
        function = self.network.maker(uid)
        while function and function.op == "NoOp":
            function = self.network.maker(self.network.operands(function)[0])
        return self.network.operands(function) if function and function.op in ops else []

    def pairs(self, uid: str, op: str) -> Iterator[list[str]]:
        if operands := self.made_by(uid, op):
            yield from (operands, operands[::-1])

    def activation(self, uid: str) -> tuple[str, str]:
        for op, name in ACTIVATIONS.items():
            if operands := self.made_by(uid, op):
                return name, operands[0]
        return "", ""

    def constant(self, uid: str) -> Any:
        array = self.network.array(uid)
        return self.stand_ins.get(uid, as_numpy(array)) if array else None

    def linear(self, uid: str, start: int = 0) -> Linear:
        """Describes as many of the value's numbers as the cell is wide."""
        function, columns = self.network.maker(uid), slice(start, start + self.width)
        if (fixed := self.constant(uid)) is not None:
            self.weights.setdefault(BIAS, uid)
            return {BIAS: fixed.ravel()[columns] if fixed.size > 1 else fixed.ravel()}
        shape = self.facts[uid]["shape"]
        if len(shape) != 1 or (shape[0] or 0) < columns.stop:
            raise LookupError
        if operands := self.made_by(uid, "Plus"):
            a, b = (self.linear(operand, start) for operand in operands)
            return a | b | {key: a[key] + b[key] for key in a.keys() & b.keys()}
        if function and function.op == "Slice" and function.attributes.get("sliceStrides", 1) == 1:
            (whole,), first = self.network.operands(function), function.attributes["beginIndex"]
            return self.linear(whole, start + first % self.facts[whole]["shape"][0])
        if operands := self.made_by(uid, "Times"):
            matrix = self.constant(operands[0])
            if matrix is not None and matrix.ndim == 2 and operands[1] not in self.looked_up:
                self.weights.setdefault(operands[1], operands[0])
                return {operands[1]: matrix[:, columns]}
        if function in self.loop:
            raise LookupError
        return {uid: numpy.eye(shape[0], self.width, -start, dtype="float32")}

    def cell(
        self, op: str, gates: list[str], fed_back: list[str], delays: list[Function], *last: str
    ) -> Cell | None:
        names, operands = zip(*map(self.activation, gates), strict=True)
        if not all((*names, *last)) or len(set(names[:-1])) > 1:
            return None
        try:
            linears = [self.linear(operand) for operand in operands]
        except (LookupError, TypeError, RecursionError):
            return None
        for linear, own in zip(linears, fed_back, strict=True):
            for uid in linear.keys() - {BIAS, own}:
                facts = self.facts.get(uid, {})
                is_sequence_of_vectors = (
                    len(facts.get("axes", "")) == 2 and len(facts["shape"]) == 1
                )
                if self.network.maker(uid) in self.loop or not is_sequence_of_vectors:
                    return None
        return Cell(op, linears, fed_back, [names[0], names[-1], *last], delays, self.weights)

    def lstms(self, delays: list[Function]) -> Iterator[Cell | None]:
        """output = gate * f(memory), and memory = gate * earlier memory + gate * proposal."""
        output, memory = (self.network.operands(delay)[0] for delay in delays)
        before = [output_uid(delay.uid) for delay in delays]
        for output_gate, squashed in self.pairs(output, "ElementTimes"):
            last, operand = self.activation(squashed)
            for kept, added in self.pairs(memory, "Plus"):
                for forget_gate, earlier in self.pairs(kept, "ElementTimes"):
                    for input_gate, proposal in self.pairs(added, "ElementTimes"):
                        if (
                            earlier == before[1]
                            and operand
                            and self.made_by(operand, "Plus") == self.made_by(memory, "Plus")
                        ):
                            gates = [input_gate, output_gate, forget_gate, proposal]
                            yield self.cell("LSTM", gates, before[:1] * 4, delays, last)

    def grus(self, delay: Function) -> Iterator[Cell | None]:
        """output = (1 - update) * proposal + update * earlier output."""
        output, before = self.network.operands(delay)[0], output_uid(delay.uid)
        products = [output_uid(each.uid) for each in self.loop if each.op == "ElementTimes"]
        resets = [
            (x, gate) for x in products for gate, y in self.pairs(x, "ElementTimes") if y == before
        ]
        for new, old in self.pairs(output, "Plus"):
            for update, earlier in self.pairs(old, "ElementTimes"):
                for rest, proposal in self.pairs(new, "ElementTimes"):
                    one, taken = self.made_by(rest, "Minus") or ("", "")
                    if (earlier, taken) == (before, update) and numpy.all(self.constant(one) == 1):
                        for reset, gate in resets:
                            yield self.cell(
                                "GRU", [update, gate, proposal], [before, before, reset], [delay]
                            )


def recognise(
    network: Network,
    facts: dict[str, Any],
    loop: list[Function],
    delays: list[Function],
    looked_up: set[str],
    stand_ins: dict[str, Any] | None = None,
) -> Cell | None:
    """A product with one of the values that are looked up stays outside the cell.

    The stand-ins are arrays that are read in place of the weights of those uids.
    """
    shapes = {tuple(facts[output_uid(delay.uid)]["shape"]) for delay in delays}
    (shape, *others), steps = shapes, {delay.attributes["offset"] for delay in delays}
    if others or len(shape) != 1 or not shape[0] or steps != {1} or len(delays) > 2:
        return None
    reader = _Reader(network, facts, loop, shape[0], looked_up, stand_ins or {})
    found = (
        [*reader.lstms(delays), *reader.lstms(delays[::-1])]
        if delays[1:]
        else reader.grus(delays[0])
    )
    return next(filter(None, found), None)
