"""One export, from the file to the proved result."""

import json
import os
from pathlib import Path
from typing import Any

import onnx

from cntk_env.errors import CntkEnvError
from cntk_env.models import kinds, pruning
from cntk_env.models.convert import onnx_file, proof, samples, surgery
from cntk_env.models.convert.whole_network import add_output, translate
from cntk_env.models.network import Network
from cntk_env.models.reference import Reference
from cntk_env.models.signature import signature


class Export:
    def __init__(self, job: dict[str, Any], folder: Path) -> None:
        self.job, self.folder, self.notes = job, folder, list[str]()
        self.reference = Reference(job["python"], dict(os.environ), folder)
        whole, original = self.reference.take(kinds.identify(Path(job["file"])))
        self.network = pruning.picked(whole, job["outputs"])
        self.stored = (
            original if self.network is whole else self.reference.write(self.network, "picked")
        )
        self.described = self.reference.ask("describe", self.stored)
        if self.network is not whole and not whole.python_layers():  # the inputs keep their order
            order = [each["uid"] for each in self.reference.ask("describe", original)["inputs"]]
            self.described["inputs"].sort(key=lambda each: order.index(each["uid"]))
        self.facts = self.described["values"] | {x["uid"]: x for x in self.described["inputs"]}
        self.inputs, self.outputs = signature(self.described["inputs"], self.described["outputs"])
        usual = proof.TOLERANCE_OF_HALVES if self.network.has_halves else proof.TOLERANCE
        self.tolerance = job["tolerance"] or usual

    def _write_onnx(self, network: Network, name: str) -> list[Path]:
        translator = translate(network, self.described, self.inputs)
        for facts, shown in zip(self.described["outputs"], self.outputs, strict=True):
            add_output(translator, facts["uid"], shown["name"], shown["dtype"])
        (self.folder / "made").mkdir(exist_ok=True)
        written = onnx_file.write(
            self.folder / "made" / name, translator.graph, self.inputs, self.outputs
        )
        try:
            onnx.checker.check_model(written[0], full_check=True)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            raise CntkEnvError(f"the converted model is not valid ONNX: {error}") from None
        return written

    def _for_a_cpu(self, network: Network) -> Network:
        if not network.needs_of_a_gpu() and not network.has_halves:
            return network
        return surgery.for_a_cpu(network, self.facts)

    def _trials(self, runnable: Network) -> list[proof.Trial]:
        stored = (
            self.stored if runnable is self.network else self.reference.write(runnable, "runnable")
        )
        inputs, sample = self.described["inputs"], self.job["sample"]
        if sample:
            return proof.ask_cntk(
                self.reference, stored, [samples.given_batches(Path(sample), inputs, self.inputs)]
            )
        return proof.ask_cntk(
            self.reference, stored, samples.RandomBatches(self.network, self.facts, inputs).rounds()
        )

    def _compare(self, path: Path, trials: list[proof.Trial]) -> list[tuple[float, float]]:
        names = {
            x["uid"]: y["name"] for x, y in zip(self.described["inputs"], self.inputs, strict=True)
        }
        return proof.differences(trials, proof.run_onnx(path, trials, names))

    def _first_that_differs(self, network: Network, trials: list[proof.Trial]) -> str:
        """Makes an output of every layer that ONNX has a value for, and compares again."""
        translator = translate(network, self.described, self.inputs)
        uids = [uid for layer in network.layers for uid in network.outputs_of(layer)]
        known = translator.values.keys() - translator.inexact
        # These two give indices that only CNTK's own packing of sequences can read.
        uids = [
            uid
            for uid in uids
            if network.resolve(uid) in known and not uid.startswith(("PackedIndex", "Where"))
        ]
        outputs = [{"name": uid, "dtype": "float64", "shape": None} for uid in uids]
        for uid in uids:
            add_output(translator, uid, uid, "float64")
        onnx_file.write(self.folder / "layers.onnx", translator.graph, self.inputs, outputs)
        stored = self.reference.write(pruning.pruned(self._for_a_cpu(network), uids), "layers")
        again = proof.ask_cntk(self.reference, stored, [[trial.batch for trial in trials]])
        measured = self._compare(self.folder / "layers.onnx", again)
        differing = (
            uid for uid, (_, part) in zip(uids, measured, strict=True) if part > self.tolerance
        )
        return str(network.maker(next(differing, uids[-1])))

    def _prove(self, path: Path) -> dict[str, Any]:
        network = self.network
        if any(function.op == "RandomDistribution" for function in network.primitives):
            self.notes.append(
                "It draws random numbers, so both sides were compared with those held at 0.5."
            )
            network = surgery.without_chance(network, self.facts)
            path = self._write_onnx(network, "steady" + path.name)[0]
        if needs := network.needs_of_a_gpu():
            self.notes.append(
                f"Microsoft's CNTK needs a GPU for its {' and '.join(needs)}, so the comparison "
                "was with an equal network that a CPU can run."
            )
        if network.has_halves:
            self.notes.append("What was float16 is computed in float32.")
        trials = self._trials(self._for_a_cpu(network))
        proof.require_numbers(trials)
        measured = self._compare(path, trials)
        for output, (worst, part) in zip(self.outputs, measured, strict=True):
            if part > self.tolerance:
                raise CntkEnvError(
                    f"nothing was written: the output {output['name']} differs from CNTK's by "
                    f"{worst:.1e}, which is {part:.1e} of its largest value, where --tolerance "
                    f"allows {self.tolerance:g}. "
                    f"The first node that differs is {self._first_that_differs(network, trials)}"
                )
        return {"max_difference": max(worst for worst, _ in measured), "comparisons": len(trials)}

    def run(self) -> dict[str, Any]:
        output = Path(self.job["output"])
        is_onnx = output.suffix.lower() == ".onnx"
        written = self._write_onnx(self.network, output.name if is_onnx else "proof.onnx")
        result = self._prove(written[0])
        if not is_onnx:
            self.reference.ask(
                "save", self.reference.write(self._for_a_cpu(self.network), "cpu"), "saved"
            )
            written = [(self.folder / "saved").rename(self.folder / "made" / output.name)]
            for each in (*self.inputs, *self.outputs):
                each["dtype"] = each["dtype"].replace("16", "32")
        places = [output.with_name(path.name) for path in written]
        for place in places:
            if os.path.lexists(place) and not self.job["overwrite"]:
                raise CntkEnvError(
                    f"{place} exists, and was left as it is; --overwrite replaces it"
                )
        for path, place in [*zip(written, places, strict=True)][::-1]:
            path.replace(place)
        return result | {
            "inputs": self.inputs,
            "outputs": self.outputs,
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
