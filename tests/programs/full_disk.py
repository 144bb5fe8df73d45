"""full_disk.py FOLDER: saves too much in each way, where there is room for 600 kB."""

import json
import os
import re
import sys

import cntk
import numpy


def trainer_of(width):
    model = cntk.layers.Dense(width)(cntk.input_variable(100))
    return cntk.Trainer(model, (cntk.reduce_sum(model), None), cntk.sgd(model.parameters, 0.1))


def in_a_session(trainer):
    source = cntk.io.MinibatchSourceFromData({"x": numpy.zeros((4, 100), "f")})
    streams, config = (
        {trainer.model.arguments[0]: source["x"]},
        cntk.CheckpointConfig("m", 4, False),
    )
    cntk.training_session(trainer, source, 4, streams, None, 8, config).train()


SAVES = {
    "model": lambda trainer: trainer.model.save("m"),
    "onnx": lambda trainer: trainer.model.save("m", format=cntk.ModelFormat.ONNX),
    "legacy": lambda trainer: cntk.debugging.save_as_legacy_model(trainer.model, "m"),
    "checkpoint": lambda trainer: trainer.save_checkpoint("m"),
    "session": in_a_session,
}


def contents():
    return {name: numpy.fromfile(name, "uint8").tobytes() for name in os.listdir(".")}


os.chdir(sys.argv[1])
seen = {}
for kind, save in SAVES.items():
    save(trainer_of(100))
    earlier, said = contents(), ""
    try:
        save(trainer_of(2000))
    except OSError as error:
        said = re.sub(r".*(No space left).*", r"\1", str(error))
    seen[kind] = {"error": said, "is_kept": contents() == earlier}
    for name in earlier:
        os.remove(name)
print(json.dumps(seen))
