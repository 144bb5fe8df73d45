"""Keeps the ONNX tensor of each of CNTK's values, and translates one primitive at a time."""

from dataclasses import replace
from typing import Any

from cntk_env.models import time_axes
from cntk_env.models.convert import naming
from cntk_env.models.convert.arrays import as_numpy
from cntk_env.models.convert.call import Call, Unsupported, Value
from cntk_env.models.convert.to_onnx import (  # noqa: F401  (the ops_ modules fill RULES)
    ops_convolution,
    ops_cudnn,
    ops_elementwise,
    ops_pooling,
    ops_products,
    ops_reductions,
    ops_sequences,
    ops_shapes,
)
from cntk_env.models.convert.to_onnx.builder import RULES, Builder
from cntk_env.models.network import Function, Network, output_uid
from cntk_env.models.signature import Facts

# ONNX has these only for a batch with no time axis.
NEED_A_BATCH = {"Convolution", "Pooling", "Unpooling", "ROIPooling", "BatchNormalization"}


def computed_in(dtype: str) -> str:
    """onnxruntime computes float16 as float32 on a CPU, and so does the exported graph."""
    return "float64" if dtype == "float64" else "float32"


class Translator:
    def __init__(self, network: Network, facts: dict[str, Facts], graph: Builder) -> None:
        self.network, self.facts, self.graph = network, facts, graph
        self.values: dict[str, Value] = {}
        self.inexact: set[str] = set()  # those that are right only where they are read
        self.titles, self.weights_titles = naming.of_primitives(network), naming.of_weights(network)
        self._used_times = time_axes.users(network, facts)

    def expected(self, uid: str) -> Value:
        facts = self.facts[uid]
        return Value("", len(facts["axes"]), tuple(facts["shape"]), computed_in(facts["dtype"]))

    def value(self, uid: str) -> Value:
        if uid not in self.values:
            array = self.network.array(uid)
            if not array:
                raise Unsupported(f"the model has no value for {uid}")
            values = as_numpy(array)
            name = self.graph.constant(values, self.weights_titles[uid])
            self.values[uid] = Value(name, 0, values.shape, array.stored_as)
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
        self.graph.label = self.titles[function]
        self.graph.dtype = self.expected(output_uid(function.uid)).dtype

    def _is_folded(self, function: Function, inputs: list[Value]) -> bool:
        """Tells whether to take its steps as one long batch. A run of such nodes reshapes once."""
        if not time_axes.takes_each_step_alone(self.network, self.facts, function):
            return False
        has_begun = any(value.name in self.graph.folded for value in inputs)
        is_idle = self.facts[output_uid(function.uid)]["axes"][1] not in self._used_times
        return has_begun or is_idle or function.op in NEED_A_BATCH

    def _results(self, function: Function, inputs: list[Value], most_lead: int) -> list[Value]:
        lengths = next((value.lengths for value in inputs if value.lead == 2), None)
        results = [
            replace(x, lead=min(x.lead, most_lead), lengths=lengths if x.lead == 2 else None)
            for x in map(self.expected, self.network.outputs_of(function))
        ]
        call = Call(function, inputs, results[0], self.network, self.facts)
        if function.op in ops_elementwise.ARITHMETIC and call.result.lead and not call.result.rank:
            return [self._as_columns(call)]
        if inputs and inputs[0].name in self.graph.ids and ops_sequences.only_moves_steps(call):
            return [ops_sequences.moved_ids(self.graph, call)]
        return RULES.apply(self.graph, call, results)

    def _as_columns(self, call: Call) -> Value:
        """Computes with one number a sample as a column, since OpenCV takes a vector for a row."""
        graph, result = self.graph, call.result
        columns = [replace(x, name=graph.flat(x), shape=(1,)) if x.lead else x for x in call.inputs]
        widened = replace(call, inputs=columns, result=replace(result, shape=(1,)))
        (made,) = RULES.apply(graph, widened, [widened.result])
        return replace(result, name=graph.squeeze(made, [result.lead]))

    def _folded_results(self, function: Function, inputs: list[Value]) -> list[Value]:
        graph, like = self.graph, next(value for value in inputs if value.lead == 2)
        batches = [
            replace(x, name=graph.as_batch(x), lead=1, lengths=None) if x.lead else x
            for x in inputs
        ]
        return [
            replace(x, name=graph.from_batch(x.name, like, x.shape), lead=2, lengths=like.lengths)
            for x in self._results(function, batches, most_lead=1)
        ]

    def translate(self, function: Function) -> None:
        RULES.require(function)
        self.begin(function)
        inputs = self.operands(function)
        if not self.graph.is_in_loop and self._is_folded(function, inputs):
            results = self._folded_results(function, inputs)
        else:
            results = self._results(function, inputs, most_lead=1 if self.graph.is_in_loop else 2)
        self.values.update(zip(self.network.outputs_of(function), results, strict=True))
