"""ctc_losses.py cpu|gpu, with batches as JSON on its input: prints their losses and gradients."""

import json
import sys

import cntk
import numpy
import options

options.note_them()
assert cntk.try_set_default_device(cntk.gpu(0) if sys.argv[1] == "gpu" else cntk.cpu())


def loss_of(batch):
    classes, dtype = len(batch["scores"][0][0]), numpy.dtype(batch["dtype"]).type
    x = cntk.sequence.input_variable(classes, dtype, needs_gradient=True)
    y = cntk.sequence.input_variable(classes, dtype)
    loss = cntk.forward_backward(
        cntk.labels_to_graph(y), cntk.alias(x), batch["blank"], batch["delay"]
    )
    given = {
        z: [numpy.array(each, dtype) for each in batch[key]]
        for z, key in ((x, "scores"), (y, "frames"))
    }
    gradients, value = loss.grad(given, [x], [loss.output])
    return {"loss": float(value), "gradients": [each.tolist() for each in gradients]}


print("\n" + json.dumps([loss_of(batch) for batch in json.load(sys.stdin)]))
