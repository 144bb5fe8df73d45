"""model_files.py FOLDER: saves the kinds of file that users find, and what CNTK predicts."""

import json
import os
import sys

import cntk
import numpy
from cntk import layers
from cntk.ops.functions import UserFunction


class Doubled(UserFunction):
    def __init__(self, x, name="doubled"):
        super(Doubled, self).__init__([x], name=name)

    def forward(self, x, device=None, outputs_to_retain=None):
        return None, x * 2

    def infer_outputs(self):
        (x,) = self.inputs
        return [cntk.output_variable(x.shape, x.dtype, x.dynamic_axes)]


def main(folder):
    os.chdir(folder)
    x, label = cntk.input_variable((2, 6, 6), name="image"), cntk.input_variable(3, name="label")
    maps = layers.Convolution2D(3, 4, cntk.relu, pad=True, name="maps")(x)
    scores = layers.Dense(3, name="scores")(layers.MaxPooling((2, 2), 2)(maps))
    loss = cntk.cross_entropy_with_softmax(scores, label, name="loss")
    scores.save("plain.model")
    cntk.combine([loss, scores]).save("with_loss.model")
    cntk.debugging.save_as_legacy_model(cntk.combine([loss, scores]), "v1.dnn")
    scores.save("old.onnx", format=cntk.ModelFormat.ONNX)
    cntk.Trainer(scores, loss, [cntk.sgd(scores.parameters, 0.1)]).save_checkpoint("checkpoint")
    cntk.user_function(Doubled(scores)).save("python_layer.model")
    cntk.edit_distance_error(*[cntk.sequence.input_variable(3) for _ in "ab"]).save("metric.model")

    images = numpy.random.RandomState(0).randn(40, 2, 6, 6).astype("float32")
    numpy.savez("sample.npz", image=images)
    print(json.dumps(scores.eval(images).tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
