"""with_workers.py cpu|gpu SAMPLES, under mpiexec: each distributed learner beside one process.

Every rank draws all the ranks' data, and works the right weights out in numpy. A rank that hangs
is ended by its alarm. Checkpoints go into the present folder.
"""

import json
import os
import signal
import sys
import traceback
import zlib

import cntk
import numpy
import options
from checks import require_close
from rows import pick
from scipy import sparse

options.note_them()
RANK, WORKERS = cntk.Communicator.rank(), cntk.Communicator.num_workers()
WORDS, RATES = 6, [0, 0.125, 0.0625]


class Problem(object):
    """A table learns to give each word its target. The words are one-hot."""

    def __init__(self, random, is_sparse=False, width=2):
        self.random, self.is_sparse = random, is_sparse
        self.start, self.targets = (
            random.standard_normal((WORDS, width)).astype("f") for _ in "ab"
        )
        self.x, self.y = cntk.input_variable(WORDS, is_sparse=is_sparse), cntk.input_variable(width)
        self.table = cntk.parameter(init=self.start)
        self.loss = cntk.squared_error(cntk.times(self.x, self.table), self.y)

    def words(self, least=0):
        return self.random.randint(WORDS, size=self.random.randint(least, 4))

    def batch(self, words):
        rows = numpy.eye(WORDS, dtype="f")[words]
        given = {
            self.x: sparse.csr_matrix(rows) if self.is_sparse else rows,
            self.y: self.targets[words],
        }
        return given if len(words) else {}

    def gradient(self, table, words):
        return 2 * numpy.bincount(words, minlength=WORDS)[:, None] * (table - self.targets)

    def trainer(self, learners):
        return cntk.Trainer(None, (self.loss, self.loss), learners)

    def source(self, words, sweeps):
        rows = {"x": numpy.eye(WORDS, dtype="f")[words], "y": self.targets[words]}
        source = cntk.io.MinibatchSourceFromData(rows, sweeps * len(words))
        return source, {self.x: source["x"], self.y: source["y"]}


def require_agreement(table):
    communicator = cntk.mpi_communicator()
    total = cntk.NDArrayView.from_dense(table.value.astype(float), cntk.cpu())
    communicator.aggregate_in_place(
        [total], cntk.cntk_py.DistributedCommunicator.workers(communicator)
    )
    require_close("this rank's table", table.value, total.asarray() / WORKERS, 1e-7)


def data_parallel(random, folder):
    """Before `after` samples, all have the same rows. Then some may have none."""
    problem, after = Problem(random, pick(random, False, True)), pick(random, 0, 5)
    local = cntk.momentum_sgd([problem.table], RATES, 0.5, unit_gain=False)
    trainer = problem.trainer(cntk.data_parallel_distributed_learner(local, after))
    right, speed, seen, sweeps, rates, is_per_sample = problem.start, 0, 0, 0, RATES, False
    for step in range(10):
        shares = [problem.words(least=rank == step % WORKERS) for rank in range(WORKERS)]
        words = numpy.concatenate(shares) if seen >= after else shares[step % WORKERS]
        own, ends_a_sweep = shares[RANK] if seen >= after else words, bool(random.rand() < 0.4)
        if step == 7:
            trainer.parameter_learners[0].reset_learning_rate(
                cntk.learning_parameter_schedule_per_sample(0.03125)
            )
            rates, is_per_sample = [0.03125], True
        trainer.train_minibatch(problem.batch(own), is_sweep_end=ends_a_sweep and len(own) > 0)
        rate = rates[min(sweeps, len(rates) - 1)] / (1.0 if is_per_sample else len(words))
        speed = speed / 2 + rate * problem.gradient(right, words)
        right, seen, sweeps = right - speed, seen + len(words), sweeps + ends_a_sweep
    assert trainer.total_number_of_samples_seen == seen
    require_agreement(problem.table)
    # Until the gradients are added up they are sparse, and momentum moves only their rows.
    if not (problem.is_sparse and (after or WORKERS == 1)):
        require_close("the table", problem.table.value, right, 1e-5)


def quantized(random, folder):
    """What rounding leaves over is sent later, so the steps add up to nearly the right sum."""
    problem, bits = Problem(random, pick(random, False, True), 64), pick(random, 1, 2, 8)
    local = cntk.sgd([problem.table], 0.01, minibatch_size=1)
    trainer = problem.trainer(
        cntk.data_parallel_distributed_learner(local, num_quantization_bits=bits)
    )
    right = problem.start
    for step in range(100):
        shares = [problem.words(least=rank == step % WORKERS) for rank in range(WORKERS)]
        trainer.train_minibatch(problem.batch(shares[RANK]))
        right = right - 0.01 * problem.gradient(right, numpy.concatenate(shares))
    require_agreement(problem.table)
    assert abs(problem.table.value - right).mean() < abs(problem.start - right).mean() / 10


def block_momentum(random, folder):
    """Chen and Huo, 2016. CNTK fits the momentum to a block's length, and adds the changes."""
    problem, size = Problem(random, pick(random, False, True)), 4 * WORKERS
    looks_ahead, resets, rate = (
        pick(random, False, True),
        pick(random, False, True),
        pick(random, 1, 0.5),
    )
    time_constant, inner = pick(random, None, 9.0), 0.5 * (not problem.is_sparse)
    local = cntk.momentum_sgd([problem.table], 0.0625, inner, unit_gain=False)
    learner = cntk.block_momentum_distributed_learner(
        local, size, time_constant, looks_ahead, resets, rate
    )
    data = [[problem.words(least=1) for _ in range(random.randint(12))] for _ in range(WORKERS)]
    trainer, own = problem.trainer(learner), list(data[RANK])
    while trainer.train_minibatch(problem.batch(own.pop(0) if own else [])):
        pass

    time_constant = time_constant or -size / numpy.log(1 - 1.0 / WORKERS)
    right, change, speeds = problem.start, 0, [0] * WORKERS
    while any(data):
        tables, counts = [right] * WORKERS, [0] * WORKERS
        for rank, batches in enumerate(data):
            while batches and counts[rank] < size // WORKERS:
                words = batches.pop(0)
                speeds[rank] = inner * speeds[rank] + 0.0625 * problem.gradient(
                    tables[rank], words
                ) / len(words)
                tables[rank], counts[rank] = tables[rank] - speeds[rank], counts[rank] + len(words)
        momentum = numpy.exp(-numpy.ceil(numpy.mean(counts)) * WORKERS / time_constant)
        change = momentum * change + (1 - momentum) * rate * sum(right - each for each in tables)
        right = right - change * (1 + looks_ahead * momentum)
        speeds = [0] * WORKERS if resets else speeds
    require_close("the table", problem.table.value, right, 1e-5)


class Stop(Exception):
    pass


def _session(seed, distribute, frequency, name=None, stop_at=None):
    """The minibatches and the sweeps do not divide evenly between the ranks."""
    random, calls = numpy.random.RandomState(seed), []
    problem = Problem(random)
    words = random.randint(WORDS, size=pick(random, 7, 13))
    (source, streams), (held_out, its_streams) = problem.source(words, 4), problem.source(words, 1)
    trainer = problem.trainer(distribute(cntk.momentum_sgd([problem.table], RATES, 0.5)))

    def note(index, average, samples, minibatches):
        calls.append((index, average, samples))
        if index == stop_at:
            raise Stop
        return True

    validation = cntk.CrossValidationConfig(held_out, frequency, 3, note, None, its_streams)
    checkpoints = name and cntk.CheckpointConfig(name, frequency)
    session = cntk.training_session(
        trainer, source, 3, streams, frequency, None, checkpoints, validation
    )
    try:
        session.train()
    except Stop:
        pass
    return problem, calls


def session_in_step(random, folder):
    seed, name = random.randint(10**6), os.path.join(folder, "run")
    frequency = pick(random, 10, (1, cntk.DataUnit.sweep), (4, cntk.DataUnit.minibatch))
    alone, right = _session(seed, lambda local: local, frequency)
    _, first = _session(seed, cntk.data_parallel_distributed_learner, frequency, name, stop_at=1)
    together, rest = _session(seed, cntk.data_parallel_distributed_learner, frequency, name)
    require_close("the table", together.table.value, alone.table.value, 1e-5)
    require_close("the validations", first + rest, right, 1e-5)


def session_in_blocks(random, folder):
    """Each rank reaches a validation at a step of its own."""
    seed, after = random.randint(10**6), pick(random, 0, 6)

    def distribute(local):
        return cntk.block_momentum_distributed_learner(local, 5 * WORKERS, distributed_after=after)

    name = pick(random, None, os.path.join(folder, "run"))
    problem, calls = _session(seed, distribute, int(random.randint(4, 12)), name)
    require_agreement(problem.table)
    assert len(calls) > 1 and len({samples for _, _, samples in calls}) == 1
    assert ((problem.table.value - problem.targets) ** 2).sum() < (
        (problem.start - problem.targets) ** 2
    ).sum()


def refusals(random, folder):
    def message_of(action):
        try:
            action()
        except (RuntimeError, ValueError) as error:
            return str(error)
        return ""

    local = cntk.sgd([cntk.parameter(1)], 1)
    assert "not yet supported" in message_of(
        lambda: cntk.data_parallel_distributed_learner(local, 0, 32, True)
    )
    in_sweeps = 1, cntk.DataUnit.sweep
    assert WORKERS == 1 or "must be in samples" in message_of(
        lambda: _session(1, lambda x: cntk.block_momentum_distributed_learner(x, 9), in_sweeps)
    )


def masks(random, folder):
    """A layer that is used twice draws a mask of its own in each place, on each rank."""
    x, drop = cntk.input_variable(3000), cntk.layers.Dropout(0.5)
    table = cntk.parameter((2, 3000), 0)
    loss = cntk.reduce_sum(table * cntk.splice(drop(x), drop(x + 0), axis=-2))
    learner = cntk.data_parallel_distributed_learner(cntk.sgd([table], 1, minibatch_size=1))
    cntk.Trainer(None, (loss, None), learner).train_minibatch({x: numpy.ones((1, 3000), "f")})
    assert abs((table.value.sum(0) == 0).mean() - 0.25**WORKERS) < 0.03


ROWS = [
    data_parallel,
    quantized,
    block_momentum,
    session_in_step,
    session_in_blocks,
    refusals,
    masks,
]


def main(device, samples):
    """A failure may leave the other ranks waiting, so it ends them all."""
    assert cntk.try_set_default_device(cntk.gpu(0) if device == "gpu" else cntk.cpu())
    for check in ROWS:
        for seed in range(int(samples)):
            label = "%s %d" % (check.__name__, seed)
            if hasattr(signal, "alarm"):
                signal.alarm(900 if device == "gpu" else 120)
            sys.stderr.write(label + "\n")
            try:
                check(numpy.random.RandomState(zlib.crc32(label.encode()) & 0xFFFFFFFF), label)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
    if RANK == 0:
        print("\n" + json.dumps({"rows": len(ROWS), "workers": WORKERS}))
    cntk.Communicator.finalize()


main(*sys.argv[1:])
