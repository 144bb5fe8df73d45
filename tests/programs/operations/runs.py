"""Training runs that can be made again from their seed, as a restarted script would make them."""

import os

import cntk
import numpy
from cntk import io, layers
from rows import pick
from schedule_rows import Descent

SOURCES = ["arrays", "text", "shuffled text", "truncated text", "chunks", "own source"]
SEQUENCES = 11


class Chunks(io.UserDeserializer):
    def __init__(self, sequences):
        io.UserDeserializer.__init__(self)
        self.sequences = sequences

    def stream_infos(self):
        return [io.StreamInformation("x", 0, "dense", numpy.float32, (2,))]

    def num_chunks(self):
        return 3

    def get_chunk(self, chunk_id):
        return {"x": self.sequences[chunk_id::3]}


class OneAtATime(io.UserMinibatchSource):
    def __init__(self, sequences, sweeps):
        self.sequences, self.sweeps, self.served = sequences, sweeps, 0
        io.UserMinibatchSource.__init__(self)

    def stream_infos(self):
        return [io.StreamInformation("x", 0, "dense", numpy.float32, (2,))]

    def next_minibatch(self, num_samples, number_of_workers=1, worker_rank=0, device=None):
        sweep, place = divmod(self.served, SEQUENCES)
        if sweep == self.sweeps:
            return {}
        self.served += 1
        steps = self.sequences[place]
        return {
            self["x"]: io.MinibatchData(
                cntk.Value(steps[None]), 1, len(steps), place == SEQUENCES - 1
            )
        }

    def get_checkpoint_state(self):
        return {"served": self.served}

    def restore_from_checkpoint(self, state):
        self.served = state["served"]


def source_of(kind, sequences, sweeps, folder):
    if kind == "arrays":
        typed = sequences, layers.typing.Sequence[layers.typing.Tensor[2]]
        return io.MinibatchSourceFromData({"x": typed}, sweeps * sum(map(len, sequences)))
    if kind == "own source":
        return OneAtATime(sequences, sweeps)
    if kind == "chunks":
        return io.MinibatchSource(Chunks(sequences), max_sweeps=sweeps)
    name = os.path.join(folder, "%d.ctf" % sweeps)
    if not os.path.exists(name):
        with open(name, "w") as file:
            for number, steps in enumerate(sequences):
                file.writelines("%d |x %g %g\n" % (number, a, b) for a, b in steps)
    reader = io.CTFDeserializer(name, {"x": io.StreamDef("x", 2)})
    length = 3 * (kind == "truncated text")
    return io.MinibatchSource(
        reader, max_sweeps=sweeps, randomize=kind != "text", truncation_length=length, trace_level=0
    )


def _with_a_speed(parameters, gradients):
    steps = []
    for weights, gradient in zip(parameters, gradients):
        speed = cntk.constant(0, weights.shape, numpy.float32)
        steps.append(cntk.assign(weights, weights - cntk.assign(speed, speed / 2 + gradient / 256)))
    return cntk.combine(steps)


def _learner(random, parameters):
    rates = cntk.learning_parameter_schedule([0, 0.02, 0.01], epoch_size=pick(random, None, 20))
    return pick(
        random,
        lambda: cntk.momentum_sgd(parameters, rates, 0.5),
        lambda: cntk.adam(parameters, rates, 0.5, gaussian_noise_injection_std_dev=0.001),
        lambda: cntk.rmsprop(parameters, rates, 0.9, 1.2, 0.7, 10, 0.1),
        lambda: cntk.universal(_with_a_speed, parameters),
        lambda: Descent(parameters, rates),
    )()


class Run(object):
    def __init__(self, seed, kind, folder, writers=None):
        random, self.kind, self.folder = numpy.random.RandomState(seed), kind, folder
        lengths = random.randint(1, 9, SEQUENCES)
        self.sequences = [(random.randint(-8, 9, (n, 2)) / 8.0).astype("f") for n in lengths]
        self.source, self.x = self.new_source(kind, 3), cntk.sequence.input_variable(2)
        self.streams = {self.x: self.source["x"]}
        cntk.cntk_py.reset_random_seed(seed + 1)
        drop, hidden = layers.Dropout(0.25), layers.Recurrence(layers.LSTM(3))(self.x)
        noise = pick(random, cntk.random.normal_like, cntk.random.uniform_like)(hidden)
        self.model = layers.Dense(1)(drop(drop(hidden)) + noise / 8)
        self.loss = cntk.squared_error(self.model, self.x[0])
        self.metric = cntk.reduce_sum(cntk.square(self.model))
        learner = _learner(random, self.loss.parameters)
        self.trainer = cntk.Trainer(self.model, (self.loss, self.metric), [learner], writers)
        self.sizes = [pick(random, 6, 9)] + [12] * random.randint(2)
        self.most_samples = pick(random, 10**9, int(random.randint(40, 90)))

    def new_source(self, kind, sweeps):
        return source_of(kind, self.sequences, sweeps, self.folder)

    def weights(self, model=None):
        return numpy.concatenate([each.value.ravel() for each in (model or self.loss).parameters])

    def step(self):
        seen = self.trainer.total_number_of_samples_seen
        size = min(self.sizes[min(seen // 30, len(self.sizes) - 1)], self.most_samples - seen)
        batch = size > 0 and self.source.next_minibatch(size)
        return bool(batch) and self.trainer.train_minibatch({self.x: batch[self.source["x"]]})

    def in_a_plain_loop(self):
        while self.step():
            pass
        return self.weights()

    def session(self, **options):
        sizes = cntk.minibatch_size_schedule(self.sizes, 30)
        return cntk.training_session(
            self.trainer, self.source, sizes, self.streams, max_samples=self.most_samples, **options
        )
