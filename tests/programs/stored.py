"""stored.py save|load FOLDER: a checkpoint and a pickle of a graph whose parts we build otherwise.

It prints what the saved model computes: with `load`, after restoring it into a new graph.
"""

import json
import os
import pickle
import sys

import cntk
import numpy

action, folder = sys.argv[1:]
os.chdir(folder)
random = numpy.random.RandomState(0)
x, ids = cntk.input_variable((3, 4)), cntk.input_variable((3, 1))
labels, words = cntk.input_variable((3, 4)), cntk.input_variable((3, 4), is_sparse=True)
table = cntk.parameter((1, 5, 4), cntk.uniform(1, seed=1 + (action == "load")))
gathered = cntk.reshape(cntk.gather(table, ids, 1), (3, 4))
scores = cntk.softplus(cntk.layers.Stabilizer()(x) + gathered, 3)[::-1]
loss = cntk.reduce_sum(sum(cntk.cross_entropy_with_softmax(scores, y) for y in (labels, words)))
trainer = cntk.Trainer(scores, (loss, None), [cntk.momentum_sgd(loss.parameters, 0.1, 0.9)])
data = {
    x: random.randn(2, 3, 4).astype("float32"),
    ids: numpy.arange(6, dtype="f").reshape(2, 3, 1) % 5,
}
data[labels] = numpy.eye(4, dtype="float32")[numpy.array([[0, 1, 2], [3, 2, 1]])]
data[words] = cntk.Value.one_hot([[0, 1, 2], [3, 2, 1]], (3, 4))

if action == "save":
    trainer.train_minibatch(data)
    trainer.save_checkpoint("run")
    with open("pickled", "wb") as stream:
        pickle.dump(cntk.layers.Stabilizer()(cntk.input_variable(2)), stream)
trainer.restore_from_checkpoint("run")
with open("pickled", "rb") as stream:
    unpickled = pickle.load(stream).eval(numpy.ones((1, 2), "float32"))
print("\n" + json.dumps(loss.eval(data).ravel().tolist() + unpickled.ravel().tolist()))
