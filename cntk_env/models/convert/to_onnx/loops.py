"""A loop through delays becomes ONNX's LSTM or GRU if it is one, and otherwise a Scan."""

from dataclasses import replace
from statistics import mode

import numpy

from cntk_env.models.convert import cells
from cntk_env.models.convert.arrays import holds_only
from cntk_env.models.convert.call import Unsupported, Value
from cntk_env.models.convert.recurrence import Recurrence
from cntk_env.models.convert.to_onnx.graph import Body, Dim
from cntk_env.models.convert.to_onnx.ops_cudnn import recurrent
from cntk_env.models.convert.to_onnx.ops_sequences import initial_state
from cntk_env.models.convert.to_onnx.translator import Translator
from cntk_env.models.network import DELAYS, Function, output_uid


class Loop(Recurrence):
    def __init__(self, translator: Translator, functions: list[Function]) -> None:
        super().__init__(translator.network, translator.facts, functions)
        self.translator, self.graph = translator, translator.graph
        # What is the same at every step, and is not among the file's arrays.
        self.steady = [
            uid
            for uid in self.outer
            if uid not in self.sequences and translator.value(uid).name not in self.graph.arrays
        ]
        self.like = translator.value(self.sequences[0])

    def _sizes(self, delay: Function) -> list[Dim]:
        """A free size is taken from a sequence of the same shape."""
        shape = self.translator.expected(output_uid(delay.uid)).shape
        for value in map(self.translator.value, self.sequences if None in shape else ()):
            if value.shape == shape:
                return self.graph.sizes(value)
        if None in shape:
            raise Unsupported("the size of its state is free")
        return [size or 0 for size in shape]

    def _start(self, delay: Function) -> str:
        state = self.translator.operands(delay)[1]
        return initial_state(self.graph, state, self.like, self._sizes(delay), self.goes_back)

    def _give(self, uid: str, name: str) -> None:
        expected = self.translator.expected(uid)
        self.translator.values[uid] = replace(expected, name=name, lengths=self.like.lengths)

    def _begin(self) -> None:
        """The loop goes by the name of the layer that has most of its nodes."""
        self.translator.begin(self.delays[0])
        self.graph.label = mode(self.translator.titles[each] for each in self.functions)

    def translate(self) -> None:
        self._begin()
        looked_up = {uid for uid, x in self.translator.values.items() if x.name in self.graph.ids}
        cell = cells.recognise(self.network, self.facts, self.functions, self.delays, looked_up)
        if cell and self.fits_a_layer(cell):
            self._as_cell(cell)
        else:
            self._as_scan()

    def _as_cell(self, cell: cells.Cell) -> None:
        output, *memory = (self.network.operands(delay)[0] for delay in cell.delays)
        graph, width, sources = self.graph, self.translator.expected(output).shape[0], cell.sources
        values = {uid: self.translator.value(uid) for uid in sources}
        rows = {uid: value.shape[0] for uid, value in values.items()}

        def stacked(parts: list[list[tuple[str, int | None]]]) -> object:
            blocks = [
                [
                    gate[uid].T if uid in gate else numpy.zeros((width, count), graph.dtype)
                    for uid, count in row
                ]
                for gate, row in zip(cell.gates, parts, strict=True)
            ]
            return numpy.block(blocks).astype(graph.dtype, copy=False)[None]

        biases = numpy.zeros((2, len(cell.gates), width), graph.dtype)
        for row, gate in zip(biases[0], cell.gates, strict=True):
            row += gate.get(cells.BIAS, 0)
        weights = [
            self._named(cell, stacked([[*rows.items()]] * len(cell.gates)), sources[0], "W"),
            self._named(
                cell, stacked([[(x, width)] for x in cell.fed_back]), cell.fed_back[0], "R"
            ),
            self._named(cell, biases.reshape(1, -1), cells.BIAS, "B"),
        ]
        x = replace(
            self.like,
            name=graph.op("Concat", *values.values(), axis=2)
            if len(values) > 1
            else values[sources[0]].name,
        )
        starts = [self._cell_start(delay) for delay in cell.delays]
        options = {"direction": "reverse" if self.goes_back else "forward", "hidden_size": width}
        steps, *finals = recurrent(
            graph, cell.op, x, weights, starts, activations=cell.activations, **options
        )
        self._give(output, steps)
        for uid in memory:  # which is right at the one step that is picked from it
            final = graph.op("Transpose", finals[1], perm=[1, 0, 2])
            self._give(uid, graph.op("Expand", final, graph.op("Shape", steps)))
            self.translator.inexact.add(uid)
        self.translator.translate(cell.delays[0])

    def _named(self, cell: cells.Cell, array: object, factor: str, otherwise: str) -> str:
        """The gates' weights are stacked, and go by the name of the first that has that factor."""
        title = self.translator.weights_titles.get(cell.weights.get(factor, ""))
        return self.graph.constant(array, title or f"{self.graph.label}.{otherwise}")

    def _cell_start(self, delay: Function) -> str:
        array = self.network.array(self.network.operands(delay)[1])
        return "" if holds_only(array, 0) else self.graph.unsqueeze(self._start(delay), [0])

    def _in_its_order(self, name: str) -> str:
        return self.graph.reversed_in_time(name, self.like.lengths) if self.goes_back else name

    def _next_states(self, chains: dict[Function, list[Value]]) -> list[Value]:
        passed_on = []
        for delay, chain in chains.items():
            new = self.translator.operands(delay)[0]
            if new.shape != chain[0].shape:
                sizes = self.graph.sizes(chain[0])
                new = replace(chain[0], name=self.graph.spread(new, chain[0], 1, sizes))
            passed_on += [*chain[1:], new]
        return passed_on

    def _step(self) -> Body:
        """A delay of several steps is a chain of as many states.

        The steady values are states too, since OpenVINO lets a step read only arrays from outside.
        """
        translator, graph, label = self.translator, self.graph, self.graph.label

        def fed(value: Value, what: str) -> Value:
            name = graph.new_tensor(f"{label}/{what}")
            return replace(value, name=name, lead=min(value.lead, 1), lengths=None)

        chains = {
            delay: [
                fed(translator.expected(output_uid(delay.uid)), "state")
                for _ in range(delay.attributes["offset"])
            ]
            for delay in self.delays
        }
        steady = {uid: fed(translator.value(uid), "steady") for uid in self.steady}
        steps = {uid: fed(translator.value(uid), "step") for uid in self.sequences}
        earlier = {output_uid(delay.uid): chain[0] for delay, chain in chains.items()}
        outside, translator.values = translator.values, translator.values | steady | steps | earlier
        with graph.inner_graph() as nodes:
            for function in self.functions:
                if function.op not in DELAYS:
                    translator.translate(function)
            results = [*self._next_states(chains), *steady.values()]
            results += map(translator.value, self.wanted)
            results = [replace(value, name=graph.copy(value)) for value in results]
        translator.values = outside
        states = [state for chain in chains.values() for state in chain]
        return Body(nodes, [*states, *steady.values(), *steps.values()], results)

    def _as_scan(self) -> None:
        value, body = self.translator.value, self._step()
        self._begin()
        states = [self._start(x) for x in self.delays for _ in range(x.attributes["offset"])]
        states += [value(uid).name for uid in self.steady]
        sequences = [self._in_its_order(value(uid).name) for uid in self.sequences]
        names = self.graph.ops(
            "Scan",
            len(body.outputs),
            *states,
            *sequences,
            body=body,
            num_scan_inputs=len(sequences),
            scan_input_axes=[1] * len(sequences),
            scan_output_axes=[1] * len(self.wanted),
        )
        for uid, name in zip(self.wanted, names[len(states) :], strict=True):
            self._give(uid, self._in_its_order(name))
