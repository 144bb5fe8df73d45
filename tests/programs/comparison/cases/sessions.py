"""Schedules, training sessions and workers, where the wheel is right."""

import json
import os
import pickle
import subprocess
import sys

import numpy
from drawing import LINUX, attempt, cntk, model_file, program

from cases.readers import text_source, write
from cases.trainings import LEARNERS


def _line(draw, dtype=numpy.float32):
    cntk.cntk_py.reset_random_seed(1)
    x, y = cntk.input_variable(2, dtype), cntk.input_variable(1, dtype)
    model = cntk.layers.Dense(1, init=0.25)(x)
    return x, y, model, cntk.squared_error(model, y)


@program(2)
def schedules(draw):
    x, y, model, loss = _line(draw)
    rows, seen = draw.normal((12, 3)).astype("f"), {}
    for name, make in sorted(LEARNERS.items()):
        unit, epoch_size = draw.pick(None, 0, 1, 5), draw.pick(None, 7)
        learner = make(
            model.parameters,
            cntk.learning_parameter_schedule([0.02, (2, 0.01), 0], unit, epoch_size),
        )
        trainer, seen[name] = cntk.Trainer(model, (loss, None), learner), []
        for step in range(10):
            if step == 7:  # by now it has stopped
                learner.reset_learning_rate(
                    cntk.learning_parameter_schedule([0.01, 0.02], draw.pick(None, unit), 4)
                )
            goes_on = trainer.train_minibatch(
                {x: rows[:4, :2], y: rows[:4, 2:]}, is_sweep_end=step % 2 == 1
            )
            seen[name].append(
                [
                    goes_on,
                    trainer.total_number_of_samples_seen,
                    learner.learning_rate(),
                    model.W.value,
                ]
            )
    by_graph = cntk.universal(
        lambda ps, gs: cntk.combine([cntk.assign(p, p - g / 64) for p, g in zip(ps, gs)]),
        model.parameters,
    )
    cntk.Trainer(model, (loss, None), by_graph).train_minibatch({x: rows[:, :2], y: rows[:, 2:]})
    return dict(seen, last=model.W.value, pickled=pickle.dumps(cntk.adam, 2).hex())


def _noting_writer(calls):
    class Writer(cntk.logging.ProgressPrinter):
        def on_write_training_summary(self, samples, updates, summaries, loss, *_):
            calls.append(["summary", samples, updates, summaries, numpy.float32(loss)])

        def on_write_test_summary(self, samples, updates, summaries, metric, *_):
            calls.append(["test", samples, updates, summaries, numpy.float32(metric)])

    return Writer()


@program(6)
def whole_sessions(draw):
    """Each callback comes at the same step, and each checkpoint has the same content."""
    x, y, model, loss = _line(draw)
    calls, stop, units = [], draw.pick(2, 99), cntk.DataUnit
    trainer = cntk.Trainer(
        model, (loss, loss), cntk.adam(model.parameters, 0.01, 0.9), _noting_writer(calls)
    )
    source, rows = text_source(draw, draw.pick(40, 900), True), draw.normal((21, 3)).astype("f")
    held_out = {"minibatch_source": (rows[:, :2].copy(), rows[:, 2:].copy()), "criterion": loss}

    def note(index, average, samples, minibatches):
        calls.append(
            [
                index,
                numpy.float32(average),
                samples,
                minibatches,
                trainer.total_number_of_samples_seen,
            ]
        )
        return index != stop

    def frequency():
        return draw.pick(None, 37, 64, (5, units.minibatch))

    # The wheel does not keep it alive.
    validation = cntk.CrossValidationConfig(
        frequency=frequency(), minibatch_size=8, callback=note, **held_out
    )
    session = cntk.training_session(
        trainer,
        source,
        cntk.minibatch_size_schedule([4, 9], 50),
        {x: source["x"], y: source["y"]},
        frequency(),
        draw.pick(128, 211),
        cntk.CheckpointConfig("saved/run", frequency(), preserve_all=draw.happens()),
        validation,
        cntk.TestConfig(**held_out),
    )
    session.train()
    files = {name: model_file("saved/" + name) for name in os.listdir("saved")}
    summary = cntk.combine(loss, loss + 0).test(held_out["minibatch_source"], 8)
    endless = cntk.training_session(trainer, source, 4, {x: source["x"], y: source["y"]})
    return {
        "calls": calls,
        "files": files,
        "tested": numpy.float32(summary.metric),
        "endless": attempt(endless.train),
    }


@program(2)
def truncated(draw):
    lengths, x = [draw.integer(1, 90) for _ in range(30)], cntk.sequence.input_variable(1)
    lines = (
        "%d |x %.2f\n" % (n, value)
        for n, length in enumerate(lengths)
        for value in draw.normal(length)
    )
    reader = cntk.io.CTFDeserializer(
        write("a.ctf", "".join(lines)), {"x": cntk.io.StreamDef("x", 1)}
    )
    source = cntk.io.MinibatchSource(reader, max_sweeps=2, truncation_length=draw.pick(1, 16))
    cntk.cntk_py.reset_random_seed(1)
    loss = cntk.squared_error(cntk.layers.Recurrence(cntk.layers.LSTM(9))(x)[0], x)
    trainer = cntk.Trainer(None, (loss, None), cntk.sgd(loss.parameters, 0.1))
    cntk.training_session(trainer, source, 64, {x: source["x"]}).train()
    return {
        "weights": [each.value for each in loss.parameters],
        "seen": trainer.total_number_of_samples_seen,
    }


def _distributed(kind):
    """All the ranks have as many rows, and the last block is not a whole one."""
    rank, (x, y, model, loss) = cntk.Communicator.rank(), _line(None)
    local = cntk.momentum_sgd(model.parameters, [0.1, 0.05], 0.5)
    learner = {
        "plain": lambda: cntk.data_parallel_distributed_learner(local),
        "quantized": lambda: cntk.data_parallel_distributed_learner(local, num_quantization_bits=1),
        "blocks": lambda: cntk.block_momentum_distributed_learner(local, 24),
    }[kind]()
    learner.reset_learning_rate(cntk.learning_parameter_schedule([0.1, 0.05]))
    trainer, rows = (
        cntk.Trainer(model, (loss, loss), learner),
        numpy.random.RandomState(0).rand(40, 3).astype("f"),
    )
    source = cntk.io.MinibatchSourceFromData({"x": rows[:, :2].copy(), "y": rows[:, 2:].copy()}, 80)
    cntk.training_session(trainer, source, 4, {x: source["x"], y: source["y"]}, 48).train()
    if kind != "blocks":
        trainer.train_minibatch({x: rows[rank::2, :2].copy(), y: rows[rank::2, 2:].copy()})
    return model.W.value.ravel().tolist()


def as_a_rank():
    weights = [_distributed(kind) for kind in ("plain", "quantized", "blocks")]
    write("%d.json" % cntk.Communicator.rank(), json.dumps(weights))
    cntk.Communicator.finalize()


@program(system=LINUX)
def workers(draw):
    launcher = [
        os.path.join(sys.prefix, "bin/mpiexec"),
        "--allow-run-as-root",
        "--oversubscribe",
        "-n",
        "2",
    ]
    start = (
        "import sys; sys.path[0] = %r; from cases import sessions; sessions.as_a_rank()"
        % sys.path[0]
    )
    subprocess.check_call([*launcher, sys.executable, "-B", "-c", start])
    found = []
    for rank in (0, 1):
        with open("%d.json" % rank) as file:
            found.append(numpy.array(json.load(file), "f"))
    alone = [numpy.array(_distributed(kind), "f") for kind in ("plain", "quantized", "blocks")]
    return {"ranks": found, "alone": alone}
