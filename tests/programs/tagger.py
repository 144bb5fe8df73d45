"""tagger.py save|load|onnx FILE: a small recurrent model's outputs. For onnx, it needs no CNTK."""

import json
import os
import sys

import numpy

action, path = sys.argv[1:]
data = numpy.random.RandomState(0).randn(2, 7, 5).astype("float32")
if action == "onnx":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    outputs = onnxruntime.InferenceSession(path).run(None, {"words": data})[0]
else:
    import cntk
    from cntk import layers

    if action == "save":
        network = layers.Sequential([layers.Recurrence(layers.LSTM(8)), layers.Dense(3)])
        network(cntk.sequence.input_variable(5, name="words")).save(path)
    outputs = cntk.load_model(path).eval(data)
print(json.dumps(numpy.ravel(outputs).tolist()))
