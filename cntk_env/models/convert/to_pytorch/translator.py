"""Keeps the expression for each of CNTK's values, and translates one primitive at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from cntk_env.models.convert.call import Call, Value
from cntk_env.models.convert.to_pytorch import (  # noqa: F401  (the ops_ modules fill RULES)
    ops_convolution,
    ops_cudnn,
    ops_elementwise,
    ops_normalisation,
    ops_pooling,
    ops_products,
    ops_reductions,
    ops_sequences,
    ops_shapes,
)
from cntk_env.models.convert.to_pytorch.builder import RULES, Builder, shortest
from cntk_env.models.network import Function, Network, output_uid
from cntk_env.models.signature import Facts


class _Operands(Sequence[Value]):
    """Weights become a member of their own when they are read, and so only if no layer has them."""

    def __init__(self, uids: list[str], read: Callable[[str], Value]) -> None:
        self.uids, self.read = uids, read

    def __len__(self) -> int:
        return len(self.uids)

    def __getitem__(self, place: Any) -> Any:
        uids = self.uids[place]
        return [*map(self.read, uids)] if isinstance(place, slice) else self.read(uids)


class Translator:
    def __init__(self, network: Network, facts: dict[str, Facts], code: Builder) -> None:
        self.network, self.facts, self.code = network, facts, code
        self.values: dict[str, Value] = {}
        self.inexact: set[str] = set()  # those that are right only where they are read

    def expected(self, uid: str) -> Value:
        facts = self.facts[uid]
        return Value("", len(facts["axes"]), tuple(facts["shape"]), facts["dtype"])

    def value(self, uid: str) -> Value:
        if uid in self.values:
            return self.values[uid]
        members = self.code.members
        array, name = members.array(uid), members.weights(uid)
        if array.size == 1 and not members.trains(uid):
            self.code.numbers[name] = shortest(array.ravel()[0])
        return Value(name, 0, array.shape, array.dtype.name)

    def translate(self, function: Function, most_lead: int = 2) -> None:
        """In a loop, values have no time axis."""
        RULES.require(function)
        operands, uids = self.network.operands(function), self.network.outputs_of(function)
        known = (self.values[uid] for uid in operands if uid in self.values)
        lengths = next((value.lengths for value in known if value.lead == 2), None)
        results = [
            replace(x, lead=min(x.lead, most_lead), lengths=lengths if x.lead == 2 else None)
            for x in map(self.expected, uids)
        ]
        call = Call(function, _Operands(operands, self.value), results[0], self.network, self.facts)
        self.values.update(zip(uids, RULES.apply(self.code, call, results), strict=True))
        if self.network.users[output_uid(function.uid)] & self.code.absorbed.keys():
            is_the_layer = function.op in ("Times", "TransposeTimes", "Convolution")
            self.inexact.update(uids if is_the_layer else ())
