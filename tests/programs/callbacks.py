"""callbacks.py STEPS: trains through a function, a learner and two readers that are Python's."""

import gc
import json
import sys

import cntk
import numpy
from scipy import sparse


class Double(cntk.ops.functions.UserFunction):
    def forward(self, argument, device=None, outputs_to_retain=None):
        return None, 2 * argument

    def backward(self, state, gradients):
        return 2 * gradients

    def infer_outputs(self):
        x = self.inputs[0]
        return [cntk.output_variable(x.shape, x.dtype, x.dynamic_axes)]


class Descent(cntk.UserLearner):
    def update(self, gradients, count, sweep_end):
        for parameter, gradient in gradients.items():
            parameter.value = parameter.value - self.learning_rate() / count * gradient.to_ndarray()
        return True


class Source(cntk.io.UserMinibatchSource):
    def __init__(self):
        self.x, self.y = (
            cntk.io.StreamInformation(name, number, "dense", numpy.float32, (1,))
            for number, name in enumerate("xy")
        )
        self.random = numpy.random.RandomState(0)
        super(Source, self).__init__()

    def stream_infos(self):
        return [self.x, self.y]

    def next_minibatch(self, count, number_of_workers=1, worker_rank=0, device=None):
        data = self.random.randn(count, 1).astype("float32")
        return {
            stream: cntk.io.MinibatchData(cntk.Value(batch=value), count, count, False)
            for stream, value in ((self.x, data), (self.y, 6 * data))
        }


class Chunks(cntk.io.UserDeserializer):
    """It gives a dense and a sparse stream, as samples and as sequences in turn."""

    def stream_infos(self):
        return [
            cntk.io.StreamInformation("größe", 0, "dense", numpy.float32, (2,)),
            cntk.io.StreamInformation("word", 1, "sparse", numpy.float32, (3,)),
        ]

    def num_chunks(self):
        return 2

    def get_chunk(self, chunk_id):
        sizes = numpy.full((4, 2), chunk_id + 1, "float32")
        words = sparse.csr_matrix(numpy.eye(4, 3, dtype="float32"))
        return (
            {"größe": [sizes] * 3, "word": [words] * 3}
            if chunk_id
            else {"größe": sizes, "word": words}
        )


def resident():
    gc.collect()
    with open("/proc/self/statm") as stream:
        return int(stream.read().split()[1]) * 4096


x, y, weight = cntk.input_variable(1), cntk.input_variable(1), cntk.parameter(1, init=0)
pairs = cntk.sequence.input_variable(2)
model = cntk.user_function(Double([x * weight]))
learner = Descent([weight], cntk.learning_parameter_schedule(0.02))
trainer, source = cntk.Trainer(model, cntk.squared_error(model, y), [learner]), Source()

steps, reader = int(sys.argv[1]), cntk.io.MinibatchSource([Chunks()], randomize=False)
sums = set()
for step in range(steps):
    sweep = reader.next_minibatch(16)
    if step % 100 == 0:
        sums.add(float(sum(one.sum() for one in sweep[reader["größe"]].as_sequences(pairs))))
    batch = source.next_minibatch(8)
    trainer.train_minibatch({x: batch[source.x], y: batch[source.y]})
    if step == steps // 10:
        start = resident()
growth = resident() - start

# Here it is CNTK that calls the source. A session needs a learner that counts its samples.
learner = cntk.sgd([weight], cntk.learning_parameter_schedule(0.02))
trainer = cntk.Trainer(model, cntk.squared_error(model, y), [learner])
inputs = {x: source.x, y: source.y}
cntk.training_session(trainer, source, 8, inputs, max_samples=80).train()
report = {"weight": float(weight.value[0]), "growth": growth, "sums": sorted(sums)}
print(json.dumps(dict(report, samples=trainer.total_number_of_samples_seen)))
