"""A model with its right answers, and the verdict on what programs/import_onnx.py left of it."""

import zipfile
from dataclasses import dataclass

import numpy
import onnx
from onnx import numpy_helper


@dataclass
class Case:
    name: str
    model: bytes
    inputs: dict
    answers: list | None  # None if they are no tensors of numbers, and the model must be refused

    def write(self, parent):
        folder = parent / self.name
        folder.mkdir(parents=True)
        (folder / "model.onnx").write_bytes(self.model)
        numpy.savez(folder / "inputs.npz", 0, **self.inputs)  # old numpy opens no empty one
        return folder

    def verdict(self, parent):
        """Gives right, wrong, refused or failed, and the details."""
        folder = parent / self.name
        for stage in ("refused", "failed"):
            if (folder / stage).exists():
                return stage, (folder / stage).read_text()
        saved = numpy.load(folder / "outputs.npz")
        found = [saved[f"arr_{place}"] for place in range(len(saved))]
        if self.answers is None or len(found) != len(self.answers):
            return "wrong", f"{len(found)} outputs"
        for result, right in zip(found, self.answers, strict=True):
            if result.shape != right.shape and not result.size == right.size == 1:
                return "wrong", f"the shape {result.shape}, not {right.shape}"
            if not numpy.allclose(result, right.astype(float), 1e-3, 1e-4, equal_nan=True):
                return "wrong", f"{result.ravel()[:4]}, not {right.ravel()[:4]}"
        return "right", ""


def _tensors(package, folder, kind, declared):
    """Gives None for what is no tensor."""
    paths = [f"{folder}/test_data_set_0/{kind}_{place}.pb" for place in range(len(declared))]
    return [
        onnx.load_tensor_from_string(package.read(path)) if x.type.HasField("tensor_type") else None
        for path, x in zip(paths, declared, strict=True)
    ]


def _array(tensor):
    usual = {1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13}
    return numpy_helper.to_array(tensor) if tensor and tensor.data_type in usual else None


def from_package(wheel, kind, stores_later_inputs=True):
    """The tests of a kind that a wheel of onnx holds. Models keep their weights in the file."""
    package, start = zipfile.ZipFile(wheel), f"onnx/backend/test/data/{kind}/"
    for path in package.namelist():
        if not (path.startswith(start) and path.endswith("/model.onnx")):
            continue
        folder, model = path.removesuffix("/model.onnx"), onnx.load_from_string(package.read(path))
        stored = {each.name for each in model.graph.initializer}
        fed = [each for each in model.graph.input if each.name not in stored]
        inputs = {}
        for declared, tensor in zip(fed, _tensors(package, folder, "input", fed), strict=True):
            if tensor and stores_later_inputs and declared is not fed[0]:
                tensor.name = declared.name
                model.graph.initializer.append(tensor)
            elif _array(tensor) is not None:
                inputs[declared.name] = _array(tensor)
        answers = list(map(_array, _tensors(package, folder, "output", model.graph.output)))
        answers = None if any(each is None for each in answers) else answers
        yield Case(folder.removeprefix(start), model.SerializeToString(), inputs, answers)
