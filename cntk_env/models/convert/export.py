"""One export, from the file to the proved result."""

import json
import os
from importlib import import_module
from pathlib import Path
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.models import kinds, lean, pruning
from cntk_env.models.convert import proof, surgery
from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.target import Target
from cntk_env.models.network import Network
from cntk_env.models.reference import Reference
from cntk_env.models.signature import Facts


class Export:
    def __init__(self, job: dict[str, Any], folder: Path) -> None:
        self.job, self.folder, self.notes = job, folder, list[str]()
        self.reference = Reference(job["python"], dict(os.environ), folder)
        self.suffix = Path(job["output"]).suffix.lower()
        file = kinds.identify(Path(job["file"]))
        self.whole, self.stored = self.reference.take(file, job["run_code"])
        self.network = self.whole
        self.described: Any = None
        if not self.whole.python_layers():  # CNTK would import it
            self.described = self.reference.describe(self.stored)
        self._narrow_to(pruning.picked(self.whole, job["outputs"]))
        if job["inputs"]:
            self._narrow_to(pruning.starting_at(self.network, self._nodes_named(job["inputs"])))
        # A target's libraries are there only when it is asked for.
        self.target = import_module(
            f"{__package__}.to_{'pytorch' if self.suffix == '.py' else 'onnx'}.entry"
        )
        self.interface: Interface = self.target.interface_of(self.network, self.described, job)

    def _narrow_to(self, network: Network) -> None:
        """The inputs that stay keep their order, and new ones come first."""
        if network is self.network:
            return
        order = [each["uid"] for each in self.described["inputs"]] if self.described else []
        self.network, self.stored = network, self.reference.write(network, "picked")
        self.described = self.reference.describe(self.stored)
        places = {uid: place for place, uid in enumerate(order)}
        self.described["inputs"].sort(key=lambda each: places.get(each["uid"], -1))

    def _nodes_named(self, names: list[str]) -> dict[str, Facts]:
        """What is an input already stays one."""
        known = {each[key] for each in self.described["inputs"] for key in ("name", "uid")}
        uids = pruning.find_nodes(self.network, [name for name in names if name not in known])
        return {uid: self.described["values"][uid] for uid in uids}

    def _write(self, network: Network, name: str) -> tuple[Target, list[Path]]:
        translation: Target = self.target.translate(network, self.interface, self.job)
        (self.folder / "made").mkdir(exist_ok=True)
        written = translation.write(self.folder / "made" / name, self.interface.outputs)
        translation.finish(written[0])
        return translation, written

    def _for_a_cpu(self, network: Network) -> Network:
        """Gives an equal network that a CPU can run."""
        if network.needs_of_a_gpu() or network.has_halves:
            return surgery.for_a_cpu(network, self.interface.in_cntk)
        return network

    def _name_in_cntk(self, network: Network) -> str:
        return self.stored if network is self.network else self.reference.write(network, "runnable")

    def _prove(self, translation: Target, path: Path) -> dict[str, Any]:
        network = self.network
        if any(function.op == "RandomDistribution" for function in network.primitives):
            self.notes.append(
                "It draws random numbers, so both sides were compared with those held at 0.5."
            )
            network = surgery.without_chance(network, self.interface.in_cntk)
            translation, (path, *_) = self._write(network, "steady" + path.name)
        if needs := network.needs_of_a_gpu():
            self.notes.append(
                f"Microsoft's CNTK needs a GPU for its {' and '.join(needs)}, so the comparison "
                "was with an equal network that a CPU can run."
            )
        if network.has_halves:
            self.notes.append("What was float16 is computed in float32.")
        usual = proof.TOLERANCE_OF_HALVES if network.has_halves else proof.TOLERANCE
        runnable, tolerance = self._for_a_cpu(network), self.job["tolerance"] or usual
        model = self._name_in_cntk(runnable)
        prover = proof.Proof(translation, path, self.reference, model, tolerance)
        result = prover.run(self.job["sample"] and Path(self.job["sample"]))
        self.notes += prover.notes
        return result | self.target.prove_more(prover, path, runnable)  # type: ignore[no-any-return]

    def _leaner(self) -> dict[str, Any]:
        """Gives what a leaner file would gain, and the inputs that it would lose, by option."""
        found, inputs = (
            lean.leanest(self.whole, self.network, self.interface.facts),
            self.interface.inputs,
        )
        ids = [inputs[uid]["name"] for uid in found.one_hot_inputs if "classes" not in inputs[uid]]
        lost = [
            word
            for uid, x in inputs.items()
            if uid not in found.inputs
            for word in (uid, x["name"])
        ]
        return {
            "outputs": found.outputs,
            "no_time": found.has_unused_time,
            "ids": ids,
            "lost": lost,
        }

    def _save_for_cntk(self, name: str) -> Path:
        self.reference.ask("save", self._name_in_cntk(self._for_a_cpu(self.network)), "saved")
        for each in (*self.interface.inputs.values(), *self.interface.outputs.values()):
            each["dtype"] = each["dtype"].replace("16", "32")
            each.pop("lengths", None)
        return (self.folder / "saved").rename(self.folder / "made" / name)

    def run(self) -> dict[str, Any]:
        output = Path(self.job["output"])
        is_for_cntk = self.suffix == ".model"
        translation, written = self._write(
            self.network, "proof.onnx" if is_for_cntk else output.name
        )
        result = self._prove(translation, written[0])
        result["leaner"] = {} if is_for_cntk else self._leaner()
        written = [self._save_for_cntk(output.name)] if is_for_cntk else written
        places = [output.with_name(path.name) for path in written]
        for place in places:
            if os.path.lexists(place) and not self.job["overwrite"]:
                raise CntkEnvError(
                    f"{place} exists, and was left as it is; --overwrite replaces it"
                )
        for path, place in [*zip(written, places, strict=True)][::-1]:
            path.replace(place)
        return result | {
            "inputs": [*self.interface.inputs.values()],
            "outputs": [*self.interface.outputs.values()],
            "notes": self.notes,
            "files": [*map(str, places)],
        }


def run(folder: Path) -> None:
    try:
        result = {"status": "ok"} | Export(
            json.loads((folder / "job.json").read_bytes()), folder
        ).run()
    except (CntkEnvError, OSError, MemoryError) as error:
        result = {"status": "fail", "message": str(error) or "there is not enough memory"}
    except Exception as error:
        message = f"the model may be damaged, since the converter failed on it with {error!r}"
        result = {"status": "fail", "message": message}
    (folder / "result.json").write_text(json.dumps(result))
