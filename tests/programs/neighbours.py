"""neighbours.py MODULE...: imports those in that order, and computes with each and with CNTK."""

import importlib
import json
import os
import sys
import tempfile

for name in sys.argv[1:]:
    importlib.import_module(name)

import cntk  # noqa: E402
import numpy  # noqa: E402

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402
import pandas  # noqa: E402
import torch  # noqa: E402
from sklearn.linear_model import LinearRegression  # noqa: E402

table = pandas.DataFrame(numpy.random.RandomState(0).randn(256, 3).astype("float32"))
data, wanted = (
    table.to_numpy(copy=True).copy(),
    table.dot(numpy.float32([1, 2, 3])).to_numpy()[:, None].copy(),
)
x, y = cntk.input_variable(3), cntk.input_variable(1)
model = cntk.layers.Dense(1, init=0)(x)
learner = cntk.sgd(model.parameters, cntk.learning_parameter_schedule(0.1))
trainer = cntk.Trainer(model, cntk.squared_error(model, y), [learner])
weights = torch.zeros(3, 1, requires_grad=True)
optimizer = torch.optim.SGD([weights], 0.1)
for _ in range(100):
    trainer.train_minibatch({x: data, y: wanted})
    optimizer.zero_grad()
    (torch.from_numpy(data) @ weights - torch.from_numpy(wanted)).square().mean().backward()
    optimizer.step()
    torch.ones(300, 300) @ torch.ones(300, 300)  # large enough for its threads

with tempfile.TemporaryDirectory() as folder:
    model.save(folder + "/model.onnx", format=cntk.ModelFormat.ONNX)
    session = onnxruntime.InferenceSession(folder + "/model.onnx")
feed = session.get_inputs()[0].name
found = {
    "cntk": model.W.value,
    "torch": weights.detach().numpy(),
    "sklearn": LinearRegression().fit(data, wanted).coef_,
    "onnxruntime": [session.run(None, {feed: row[None]})[0] for row in numpy.eye(3, dtype="f")],
}
print(json.dumps({name: numpy.ravel(value).tolist() for name, value in found.items()}))
