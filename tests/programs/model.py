"""model.py save|load|onnx FILE: a small convolutional model's outputs."""

import json
import os
import sys

import cntk
import numpy

action, path = sys.argv[1:]
data = numpy.random.RandomState(0).randn(1, 1, 8, 8).astype("float32")
if action == "save":
    layers = cntk.layers
    convolution = layers.Convolution2D(3, 4, activation=cntk.relu)
    network = layers.Sequential([convolution, layers.MaxPooling((2, 2)), layers.Dense(3)])
    model = network(cntk.input_variable((1, 8, 8)))
    model.save(path)
else:
    model = cntk.load_model(path)

if action == "onnx":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    model.save(path + ".onnx", format=cntk.ModelFormat.ONNX)
    session = onnxruntime.InferenceSession(path + ".onnx")
    outputs = session.run(None, {session.get_inputs()[0].name: data})[0]
else:
    outputs = model.eval(data)
print(json.dumps(numpy.ravel(outputs).tolist()))
