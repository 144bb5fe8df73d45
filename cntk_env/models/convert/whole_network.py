"""Translates a whole network, from the file's inputs to its outputs."""

from dataclasses import replace
from pathlib import Path

import numpy

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert import onnx_file, ordering
from cntk_env.models.convert.builder import END, Builder
from cntk_env.models.convert.graph import Dim, Size, Unsupported
from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.loops import Loop
from cntk_env.models.convert.onnx_file import End
from cntk_env.models.convert.translator import Translator
from cntk_env.models.network import Network, output_uid
from cntk_env.models.signature import Facts


class Translation:
    def __init__(self, network: Network, interface: Interface, graph: Builder) -> None:
        self.network, self.interface, self.graph = network, interface, graph
        self.translator = Translator(network, interface.facts, graph)
        self.inputs: list[End] = []
        self._lengths: dict[str, str] = {}  # by time axis
        self._given_steps: dict[str, Size] = {}  # by time axis, where the padding has been cut

        tensors = {uid: self._add_input(shown) for uid, shown in interface.inputs.items()}
        for axis in interface.times:
            tensors |= self._add_lengths(
                axis, {uid: x for uid, x in tensors.items() if interface.time_of(uid) == axis}
            )
        for uid, tensor in tensors.items():
            self._give_value(uid, tensor)
        for group in ordering.in_order(network):
            try:
                if ordering.is_loop(network, group):
                    Loop(self.translator, group).translate()
                else:
                    self.translator.translate(group[0])
            except Unsupported as reason:
                raise CntkEnvError(f"{group[0]} cannot be exported: {reason}") from None

    def _add_input(self, shown: Facts) -> str:
        tensor = self.graph.new_tensor(shown["name"])
        self.inputs.append(End(tensor, shown["name"], shown["dtype"], shown["shape"]))
        return tensor

    def _sees_the_padding(self) -> bool:
        """CNTK pads a batch to its longest sequence and no further, and some nodes can tell."""
        return any(
            each.op == "UnpackSequenceOp"
            or (each.op == "Where" and self.interface.time_of(output_uid(each.uid)))
            for each in self.network.primitives
        )

    def _add_lengths(self, axis: str, sequences: dict[str, str]) -> dict[str, str]:
        """The inputs along one axis are equally long, so the lengths of any one serve them all."""
        graph, (first, *_) = self.graph, sequences.values()
        graph.label, given = "lengths", []
        for uid in sequences:
            name = self.interface.inputs[uid]["lengths"]
            given.append(graph.constant(numpy.array([END]), name))
            # Its size gets no name: onnxruntime would take the stored value to be that long too.
            self.inputs.append(End(given[-1], name, "int64", [None]))
        steps = graph.size(first, 1)
        lengths = graph.op("Expand", graph.op("Min", *given, steps.name), graph.size(first, 0).name)
        if self._sees_the_padding():
            longest, self._given_steps[axis] = Size(graph, graph.op("ReduceMax", lengths)), steps
            sequences = {uid: graph.slice(x, 1, 0, longest) for uid, x in sequences.items()}
        self._lengths[axis], graph.timed[lengths] = lengths, next(iter(sequences.values()))
        return sequences

    def _give_value(self, uid: str, tensor: str) -> None:
        graph, shown, value = self.graph, self.interface.inputs[uid], self.translator.expected(uid)
        graph.label, graph.dtype = shown["name"], value.dtype
        if "classes" in shown:
            tensor = graph.one_hot(tensor, len(shown["shape"]), shown["classes"])
        elif value.dtype != shown["dtype"]:
            tensor = graph.cast(tensor)
        lengths = self._lengths.get(self.interface.time_of(uid))
        self.translator.values[uid] = replace(value, name=tensor, lengths=lengths)

    def has_value(self, uid: str) -> bool:
        """ONNX's recurrent layers keep their gates to themselves."""
        uid = self.network.resolve(uid)
        return uid in self.translator.values and uid not in self.translator.inexact

    def _output(self, uid: str, shown: Facts) -> End:
        graph, value = self.graph, self.translator.value(self.network.resolve(uid))
        graph.label, graph.dtype = shown["name"], value.dtype
        tensor = graph.padded(value, 0)
        if steps := self._given_steps.get(self.interface.time_of(uid)):
            pads: list[Dim] = [
                *[0] * (3 + value.rank),
                steps - graph.size(value, 1),
                *[0] * value.rank,
            ]
            tensor = graph.pad(tensor, pads)
        if shown["dtype"] != value.dtype:
            tensor = graph.cast(tensor, shown["dtype"])
        return End(tensor, shown["name"], shown["dtype"], shown["shape"])

    def write(self, path: Path, outputs: dict[str, Facts]) -> list[Path]:
        ends = [self._output(uid, shown) for uid, shown in outputs.items()]
        return onnx_file.write(path, self.graph, self.inputs, ends)
