"""Translates a whole network, from the file's inputs to its outputs."""

from dataclasses import replace
from pathlib import Path

import numpy
import onnx
import onnxruntime

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert.batch import Batch
from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.runs import Run
from cntk_env.models.convert.sequences import sees_the_padding
from cntk_env.models.convert.target import Target
from cntk_env.models.convert.to_onnx import onnx_file
from cntk_env.models.convert.to_onnx.builder import END, Builder
from cntk_env.models.convert.to_onnx.graph import Dim, Size
from cntk_env.models.convert.to_onnx.loops import Loop
from cntk_env.models.convert.to_onnx.onnx_file import End
from cntk_env.models.convert.to_onnx.shaking import ShakenBuilder
from cntk_env.models.convert.to_onnx.translator import Translator
from cntk_env.models.network import Function, Network
from cntk_env.models.signature import Facts


class Translation(Target):
    SUFFIX = ".onnx"

    def __init__(self, network: Network, interface: Interface, graph: Builder) -> None:
        super().__init__(network, interface)
        self.graph = graph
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
        self.translate_all()

    def translate(self, function: Function) -> None:
        self.translator.translate(function)

    def translate_loop(self, functions: list[Function]) -> None:
        Loop(self.translator, functions).translate()

    def _add_input(self, shown: Facts) -> str:
        tensor = self.graph.new_tensor(shown["name"])
        self.inputs.append(End(tensor, shown["name"], shown["dtype"], shown["shape"]))
        return tensor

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
        if sees_the_padding(self.network, self.interface):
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

    def finish(self, path: Path) -> None:
        try:
            onnx.checker.check_model(path, full_check=True)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            raise CntkEnvError(f"the converted model is not valid ONNX: {error}") from None

    def run(self, path: Path, uids: list[str], batches: list[Batch]) -> list[Run]:
        onnxruntime.set_default_logger_severity(4)
        try:
            session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
            found = [session.run(None, batch.by_name(self.interface)) for batch in batches]
        except Exception as error:  # its errors have no closer common class
            raise CntkEnvError(f"onnxruntime cannot run the converted model: {error}") from None
        return [dict(zip(uids, arrays, strict=True)) for arrays in found]

    def run_shaken(
        self, path: Path, uids: list[str], batches: list[Batch], amount: float
    ) -> list[Run]:
        graph = ShakenBuilder(self.graph.operator_set, amount)
        Translation(self.network, self.interface, graph).write_inner(path, uids)
        return self.run(path, uids, batches)
