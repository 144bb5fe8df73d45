"""Translates a whole network, from the module's arguments to what it returns."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from cntk_env.models.convert import ordering
from cntk_env.models.convert.batch import Batch
from cntk_env.models.convert.call import Unsupported
from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.recurrence import Recurrence
from cntk_env.models.convert.runs import Run
from cntk_env.models.convert.sequences import sees_the_padding
from cntk_env.models.convert.target import Target
from cntk_env.models.convert.to_pytorch import forward, identifiers, lstms, module_file, running
from cntk_env.models.convert.to_pytorch.builder import Builder, listed
from cntk_env.models.convert.to_pytorch.loops import Loop
from cntk_env.models.convert.to_pytorch.members import Members, Stored
from cntk_env.models.convert.to_pytorch.translator import Translator
from cntk_env.models.network import Function, Network
from cntk_env.models.signature import Facts


def computed_in(interface: Interface) -> str:
    """A module has one type, so that `double` and `half` can change it."""
    has_doubles = any(each["dtype"] == "float64" for each in interface.in_cntk.values())
    return "float64" if has_doubles else "float32"


class Translation(Target):
    SUFFIX = ".py"

    def __init__(self, network: Network, interface: Interface) -> None:
        super().__init__(network, interface)
        self.members = Members(network)
        self.code = Builder(self.members)
        self.translator = Translator(network, interface.facts, self.code)
        self.tensors: dict[Path, dict[str, Stored]] = {}  # of each module that it has written
        self._given_steps: dict[str, str] = {}  # by time axis, where the padding has been cut
        lengths = {axis: self._lengths(axis) for axis in interface.times}
        for uid in interface.inputs:
            self._give_value(uid, lengths.get(interface.time_of(uid)))
        self._lstms = self._find_lstms()
        self._taken_over = {each for lstm in self._lstms.values() for each in lstm.functions}
        self.translate_all()

    def _lengths(self, axis: str) -> str:
        """The inputs along one axis are equally long, so the lengths of any one serve them all."""
        interface = self.interface
        inputs = [
            shown for uid, shown in interface.inputs.items() if interface.time_of(uid) == axis
        ]
        if sees_the_padding(self.network, interface):
            self._given_steps[axis] = f"{inputs[0]['name']}.shape[1]"
        arguments = [inputs[0]["name"], *(shown["lengths"] for shown in inputs)]
        return self.code.let(f"lengths_of({listed(arguments)})", "lengths")

    def _give_value(self, uid: str, lengths: str | None) -> None:
        shown = self.interface.inputs[uid]
        name = shown["name"]
        if self.interface.time_of(uid) in self._given_steps:
            name = self.code.slice(name, 1, f":{lengths}.max()")
        if "classes" in shown:
            name = self.code.one_hot(name, shown["classes"])
        self.translator.values[uid] = replace(
            self.translator.expected(uid), name=name, lengths=lengths
        )

    def _find_lstms(self) -> dict[Function, lstms.Lstm]:
        loops = []
        for group in ordering.in_order(self.network):
            if ordering.is_loop(self.network, group):
                with suppress(Unsupported):  # its translation will say so
                    loops.append(Recurrence(self.network, self.interface.facts, group))
        looked_up = {uid for uid, shown in self.interface.inputs.items() if "classes" in shown}
        return lstms.find(loops, self.members, looked_up)

    def translate(self, function: Function) -> None:
        if function not in self._taken_over:
            self.translator.translate(function)

    def translate_loop(self, functions: list[Function]) -> None:
        loop = Loop(self.translator, functions)
        if lstm := self._lstms.get(functions[0]):
            loop.as_layer(lstm)
        else:
            loop.as_statement()

    def has_value(self, uid: str) -> bool:
        uid = self.network.resolve(uid)
        return uid in self.translator.values and uid not in self.translator.inexact

    def _output(self, uid: str) -> str:
        name = self.code.masked(self.translator.value(self.network.resolve(uid)))
        steps = self._given_steps.get(self.interface.time_of(uid))
        return self.code.let(f"padded_to({name}, {steps})") if steps else name

    def write(self, path: Path, outputs: dict[str, Facts]) -> list[Path]:
        inputs, results = [*self.interface.inputs.values()], [*map(self._output, outputs)]
        reserved = {each.get(key, "") for each in inputs for key in ("name", "lengths")}
        lines = forward.lines(self.code.statements, results, reserved | identifiers.IN_USE)
        used, dtype = module_file.members_in(lines, self.members), computed_in(self.interface)
        shown = [
            {"is_sparse": False} | each | {"name": identifiers.for_a_variable(each["name"])}
            for each in outputs.values()
        ]
        path.write_text(module_file.source(inputs, shown, used, lines, dtype), "utf-8")
        self.tensors[path] = {key: x for member in used for key, x in member.tensors.items()}
        module_file.save_weights(path.with_suffix(".pt"), self.tensors[path], self.members, dtype)
        return [path, path.with_suffix(".pt")]

    def finish(self, path: Path) -> None:
        module_file.lay_out(path)

    def _run(self, path: Path, uids: list[str], batches: list[Batch], mode: Any) -> list[Run]:
        with running.failures_named(), torch.no_grad():
            model = running.load(path)
            with mode:
                found = [
                    running.outputs(model, running.tensors_of(x, self.interface)) for x in batches
                ]
        return [
            {uid: x.detach().numpy() for uid, x in zip(uids, each, strict=True)} for each in found
        ]

    def run(self, path: Path, uids: list[str], batches: list[Batch]) -> list[Run]:
        return self._run(path, uids, batches, nullcontext())

    def run_shaken(
        self, path: Path, uids: list[str], batches: list[Batch], amount: float
    ) -> list[Run]:
        self.write_inner(path, uids)
        return self._run(path, uids, batches, running.Shaken(amount))
