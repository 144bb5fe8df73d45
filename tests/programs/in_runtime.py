"""in_runtime.py RUNTIME FILE ANSWERS.npz ...: runs each pair, and holds it to CNTK's answers.

For each file it prints "ok", or what went wrong. record_answers.py makes the answers.
"""

import importlib.util
import inspect
import json
import os
import sys

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino.tools.ovc"] = None  # importing it would send a report to Intel

import numpy  # noqa: E402


def with_onnxruntime(path, arrays, lengths):
    import onnxruntime

    session = onnxruntime.InferenceSession(path)
    fed = {each.name: array for each, array in zip(session.get_inputs(), arrays)}
    fed.update((each.name, lengths) for each in session.get_overridable_initializers())
    return session.run(None, fed)


def names_in(path):
    import onnx

    graph = onnx.load(path).graph
    return [each.name for each in graph.input], [each.name for each in graph.output]


def with_opencv(path, arrays, _):
    import cv2

    network, (inputs, outputs) = cv2.dnn.readNetFromONNX(path), names_in(path)
    for name, array in zip(inputs, arrays):
        network.setInput(array.astype("float32"), name)
    return network.forward(outputs)


def with_openvino(path, arrays, lengths):
    """It takes no optional input, so it gets sequences one at a time."""
    import openvino

    model = openvino.Core().compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    if not any(name.endswith("_lengths") for name in names_in(path)[0]):
        return model(arrays).to_tuple()
    items = ([x[n : n + 1, :length] for x in arrays] for n, length in enumerate(lengths))
    outputs = [[*map(numpy.ravel, each)] for each in zip(*(model(x).to_tuple() for x in items))]
    return [[numpy.pad(x, (0, max(map(len, each)) - len(x))) for x in each] for each in outputs]


def with_pytorch(path, arrays, lengths):
    import torch

    spec = importlib.util.spec_from_file_location("module", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    model = module.load()
    names = [x for x in inspect.signature(model.forward).parameters if x.endswith("_lengths")]
    found = model(*map(torch.from_numpy, arrays), **dict.fromkeys(names, torch.tensor(lengths)))
    return [each.detach().numpy() for each in ([found] if torch.is_tensor(found) else found)]


def judge(run, path, answers):
    arrays = [answers[f"input {n}"] for n in range(sum("input" in name for name in answers))]
    for place, found in enumerate(run(path, arrays, answers["lengths"])):
        rights = [answers[f"output {place} {n}"] for n in range(len(answers["lengths"]))]
        scale = max(abs(right).max() for right in rights)
        if numpy.size(found) == 1:  # a sum over the batch
            rights = [sum(rights)]
        for item, right in zip(numpy.reshape(found, (len(rights), -1)), rights):
            padded = numpy.pad(right, (0, len(item) - len(right)))
            numpy.testing.assert_allclose(item, padded, 1e-3, 1e-4 * scale, equal_nan=False)


def main(runtime, *paths):
    results = {}
    for path, answers in zip(paths[::2], paths[1::2]):
        name = os.path.splitext(os.path.basename(path))[0]
        try:
            judge(globals()["with_" + runtime], path, dict(numpy.load(answers)))
            results[name] = "ok"
        except Exception as error:
            results[name] = " ".join(str(error).split())[:600]
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
