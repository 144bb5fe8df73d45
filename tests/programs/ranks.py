"""ranks.py FOLDER [STEPS]: each rank trains on data of its own, and writes its weights there."""

import json
import os
import socket
import sys

import cntk
import numpy

rank = cntk.Communicator.rank()
x, y = cntk.input_variable(3), cntk.input_variable(1)
model = cntk.layers.Dense(1, init=0)(x)
learner = cntk.data_parallel_distributed_learner(
    cntk.sgd(model.parameters, cntk.learning_parameter_schedule(0.1))
)
trainer = cntk.Trainer(model, cntk.squared_error(model, y), [learner])
random = numpy.random.RandomState(rank)
for step in range(int(sys.argv[2]) if len(sys.argv) > 2 else 60):
    data = random.randn(16, 3).astype("float32")
    # The ranks disagree about the first weight, so only the mean of their gradients gives 1.5.
    trainer.train_minibatch({x: data, y: data.dot(numpy.float32([[1 + rank], [2], [3]]))})
    if step == 10:
        with open(os.path.join(sys.argv[1], "%d.pid" % rank), "w") as stream:
            stream.write(str(os.getpid()))

with open(os.path.join(sys.argv[1], "%d.json" % rank), "w") as stream:
    report = {"weights": model.W.value.ravel().tolist(), "host": socket.gethostname()}
    json.dump(dict(report, threads=cntk.cntk_py.get_max_num_cputhreads()), stream)
cntk.Communicator.finalize()
