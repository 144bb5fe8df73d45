"""import_onnx.py FOLDER...: loads the model.onnx of each, and predicts for its inputs.npz.

It leaves outputs.npz there, or the error in the file `refused` or, if the model loaded, `failed`.
"""

import io
import os
import sys

import cntk
import numpy


def predict(model, given):
    feeds = {each: given[each.name].astype(each.dtype) for each in model.arguments}
    found = model.eval(feeds)
    return [found[each] for each in model.outputs] if isinstance(found, dict) else [found]


def try_model(folder):
    stage = "refused"
    try:
        model = cntk.load_model(os.path.join(folder, "model.onnx"), format=cntk.ModelFormat.ONNX)
        stage = "failed"
        results = predict(model, numpy.load(os.path.join(folder, "inputs.npz")))
        numpy.savez(os.path.join(folder, "outputs.npz"), *results)
    except (RuntimeError, ValueError) as error:
        with io.open(os.path.join(folder, stage), "wb") as file:
            file.write(repr(error.args[0]).encode("utf-8"))


if __name__ == "__main__":
    cntk.try_set_default_device(cntk.cpu())
    for each in sys.argv[1:]:
        sys.stderr.write(each + "\n")  # the last line names a model that kills Python
        try_model(each)
    sys.stdout.write("null\n")
