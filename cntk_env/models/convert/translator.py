"""Keeps the ONNX tensor of each of CNTK's values, and translates one primitive at a time."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from cntk_env.models.convert import (  # noqa: F401  (they fill TRANSLATIONS)
    ops_convolution,
    ops_crop,
    ops_cudnn,
    ops_elementwise,
    ops_pooling,
    ops_products,
    ops_reductions,
    ops_sequences,
    ops_shapes,
)
from cntk_env.models.convert.arrays import as_numpy
from cntk_env.models.convert.builder import Builder, Value
from cntk_env.models.convert.call import TRANSLATIONS, Call, Unsupported
from cntk_env.models.network import Function, Network, output_uid


def computed_in(dtype: str) -> str:
    """onnxruntime computes float16 as float32 on a CPU, and so does the exported graph."""
    return "float64" if dtype == "float64" else "float32"


class Translator:
    def __init__(self, network: Network, described: Any) -> None:
        self.network, self.graph = network, Builder()
        self.facts: dict[str, Any] = described["values"] | {
            x["uid"]: x for x in described["inputs"]
        }
        self.values: dict[str, Value] = {}
        self.inexact: set[str] = set()  # those that are right only where they are read
        self.users: dict[str, set[Function | None]] = defaultdict(
            set
        )  # None for the model's outputs
        for function in network.primitives:
            for uid in network.operands(function):
                self.users[uid].add(function)
        for uid in network.outputs:
            self.users[network.resolve(uid)].add(None)

    def expected(self, uid: str) -> Value:
        facts = self.facts[uid]
        return Value("", len(facts["axes"]), tuple(facts["shape"]), computed_in(facts["dtype"]))

    def value(self, uid: str) -> Value:
        if uid not in self.values:
            array = self.network.array(uid)
            if not array:
                raise Unsupported(f"the model has no value for {uid}")
            values = as_numpy(array)
            self.values[uid] = Value(self.graph.tensor(values), 0, values.shape, array.stored_as)
        return self.values[uid]

    def operands(self, function: Function) -> list[Value | Any]:
        """They get the type of the result. In a loop, what a delay will be given is None as yet."""
        found = []
        for uid in self.network.operands(function):
            value = None if self.network.maker(uid) and uid not in self.values else self.value(uid)
            if value and value.dtype != self.graph.dtype:
                value = replace(value, name=self.graph.cast(value), dtype=self.graph.dtype)
            found.append(value)
        return found

    def begin(self, function: Function) -> None:
        self.graph.label, self.graph.dtype = (
            function.uid,
            self.expected(output_uid(function.uid)).dtype,
        )

    def translate(self, function: Function, in_loop: bool = False) -> None:
        if function.op not in TRANSLATIONS:
            raise Unsupported(
                "it serves training alone. To leave it out, name other nodes after --outputs"
            )
        self.begin(function)
        inputs, uids = self.operands(function), self.network.outputs_of(function)
        lengths = next((value.lengths for value in inputs if value.lead == 2), None)
        results = [
            replace(x, lead=min(x.lead, 1))
            if in_loop
            else replace(x, lengths=lengths if x.lead == 2 else None)
            for x in map(self.expected, uids)
        ]
        made = TRANSLATIONS[function.op](
            self.graph, Call(function, inputs, results[0], self.network, self.facts)
        )
        for uid, result, each in zip(
            uids, results, made if isinstance(made, list) else [made], strict=False
        ):
            self.values[uid] = each if isinstance(each, Value) else replace(result, name=each)
