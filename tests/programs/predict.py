"""predict.py LIBRARIES FILE.onnx DATA.npz: what docs/models.md does, with no CNTK."""

import importlib.util
import json
import os
import sys

sys.path.insert(0, sys.argv[1])

import numpy

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

assert not importlib.util.find_spec("cntk")
session = onnxruntime.InferenceSession(sys.argv[2])
outputs = session.run(None, dict(numpy.load(sys.argv[3])))
print(json.dumps({x.name: y.tolist() for x, y in zip(session.get_outputs(), outputs)}))
