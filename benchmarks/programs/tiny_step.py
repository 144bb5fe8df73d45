"""tiny_step.py guarded|bare: prints the time of a training step that has next to no arithmetic."""

import importlib
import sys
import timeit
import types

import numpy

if sys.argv[1] == "bare":
    sys.modules["cntk._guards.install"] = types.ModuleType("install")
    sys.modules["cntk._guards"] = types.ModuleType("_guards")
    vars(sys.modules["cntk._guards"])["install"] = None
cntk = importlib.import_module("cntk")

x, label = cntk.input_variable(2), cntk.input_variable(2)
model = cntk.layers.Dense(2)(x)
learner = cntk.sgd(model.parameters, 0.01)
trainer = cntk.Trainer(model, cntk.cross_entropy_with_softmax(model, label), [learner])
batch = dict.fromkeys([x, label], numpy.eye(2, dtype="float32"))
print(min(timeit.repeat(lambda: trainer.train_minibatch(batch), number=200, repeat=20)) / 200)
