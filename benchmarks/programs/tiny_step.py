"""tiny_step.py guarded|bare [session]: prints the time of a step with next to no arithmetic."""

import importlib
import sys
import tempfile
import timeit
import types

import numpy

STEPS = 200

if sys.argv[1] == "bare":
    sys.modules["cntk._guards.install"] = types.ModuleType("install")
cntk = importlib.import_module("cntk")

x, label = cntk.input_variable(2), cntk.input_variable(2)
model = cntk.layers.Dense(2)(x)
learner = cntk.sgd(model.parameters, 0.01)
trainer = cntk.Trainer(model, cntk.cross_entropy_with_softmax(model, label), [learner])
batch = dict.fromkeys([x, label], numpy.eye(2, dtype="float32"))


def by_hand() -> None:
    for _ in range(STEPS):
        trainer.train_minibatch(batch)


def in_a_session() -> None:
    end = trainer.total_number_of_samples_seen + 2 * STEPS
    cntk.training_session(trainer, source, 2, dict.fromkeys(batch, source["x"]), None, end).train()


with tempfile.NamedTemporaryFile("w") as file:
    print("|x 1 0\n" * 999, end="", file=file, flush=True)
    reader = cntk.io.CTFDeserializer(file.name, {"x": cntk.io.StreamDef("x", 2)})
    source = cntk.io.MinibatchSource(reader)
    steps = in_a_session if sys.argv[2:] else by_hand
    print(min(timeit.repeat(steps, number=1, repeat=20)) / STEPS)
