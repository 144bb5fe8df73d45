"""Threads that share a model, signals that arrive in mid-step, and saves that are killed."""

import os
import signal
import threading
import time

import numpy
from drawing import LINUX, attempt, cntk, in_another_python, program

from .saves import (
    earlier_file,
    everything,
    in_a_child,
    inside,
    mount,
    new_model,
    trainer_of,
    weight_in,
)

SHARED = "One model, trainer or source used by several threads"
KILL = 9  # on Windows too, though it has no name there
PATIENCE = 60  # seconds, after which a thread counts as hung


def _training(width, count):
    x = cntk.input_variable(width)
    model = cntk.layers.Dense(width, init=1 / width)(x)
    loss = cntk.reduce_mean(model * model)
    trainer = cntk.Trainer(model, (loss, loss), [cntk.sgd(model.parameters, 0)])
    batch = {x: numpy.ones((count, width), "float32")}
    trainer.train_minibatch(batch)
    return trainer, batch


def _ends(action, *arguments):
    thread = threading.Thread(target=action, args=arguments, daemon=True)
    thread.start(), thread.join(PATIENCE)
    return not thread.is_alive()


@program()
def loss_beside_the_trainer(draw):
    draw.differs(SHARED, read=["1.000"])
    (trainer, batch), read = _training(256, 200), set()
    steps = threading.Thread(target=lambda: [trainer.train_minibatch(batch) for _ in range(150)])
    steps.start()
    while steps.is_alive() or not read:
        for name in ("previous_minibatch_loss_average", "previous_minibatch_evaluation_average"):
            read.add(str(attempt(lambda: "%.3f" % getattr(trainer, name))))  # noqa: B023
        time.sleep(0.0002)
    return {"read": sorted(read)}


@program()
def rnnstack_in_two_threads(draw):
    draw.differs("`optimized_rnnstack`, and", wrong=[])
    x, wrong = cntk.sequence.input_variable(16), []
    weights = cntk.parameter((cntk.InferredDimension, 16), cntk.glorot_uniform(seed=1))
    model = cntk.optimized_rnnstack(x, weights, 16, 1)

    def repeated_test(lengths):
        metric = cntk.reduce_sum(cntk.square(model.clone("share")))
        data = [draw.numbers.randn(n, 16).astype("float32") for n in lengths]
        batch = {metric.arguments[0]: cntk.Value.create(metric.arguments[0], data)}
        test = cntk.Evaluator(metric).test_minibatch
        first = test(batch)
        return lambda: wrong.extend(
            [first, x] for x in (attempt(test, batch) for _ in range(400)) if x != first
        )

    threads = [threading.Thread(target=repeated_test(x)) for x in ([3] * 400, [120] * 10)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    return {"wrong": wrong[:3]}


@program(system=LINUX)
def ctrl_c(draw):
    trainer, batch = _training(4, 2)
    actions = [trainer.train_minibatch, trainer.test_minibatch, trainer.model.eval]
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    for number in range(900):
        action = actions[number % 3]
        interrupter = threading.Timer(
            draw.chance.random() / 2000, os.kill, (os.getpid(), signal.SIGPROF)
        )
        try:
            interrupter.start()
            while interrupter.is_alive():
                action(batch)
            time.sleep(0.01)
        except (KeyboardInterrupt, Exception):  # SWIG turns some interrupts into other errors
            pass
        if not _ends(action, batch):
            return {"hangs": True}
    return {"hangs": False}


@program(system=LINUX)
def handler_that_waits_for_a_saver(draw):
    draw.differs(SHARED, ended=[True] * 6, is_kept=True)
    (trainer, batch), ended = _training(500, 300), []

    def handler(*_):
        ended.append(_ends(trainer.save_checkpoint, "run") and _ends(trainer.model.eval, batch))

    signal.signal(signal.SIGPROF, handler)
    for number, action in enumerate([trainer.train_minibatch, trainer.model.eval] * 3):
        signal.setitimer(signal.ITIMER_PROF, 0.02)
        while len(ended) <= number:
            action(batch)
    return {"ended": ended, "is_kept": signal.getsignal(signal.SIGPROF) is handler}


@program(system=LINUX)
def handler_that_saves_during_a_save(draw):
    model, saved = new_model(3000), []
    earlier_file(), os.link("m", "other")
    signal.signal(signal.SIGPROF, lambda *_: saved.append(model.save("last")))
    for number in range(30):
        signal.setitimer(signal.ITIMER_PROF, 0.001 + draw.chance.random() / 200)
        while len(saved) <= number:
            model.save("m")
    return {"weights": [weight_in("other"), weight_in("last")]}


@program(system=LINUX)
def handler_that_ends_a_python_layer(draw):
    from .interface import Doubled

    class Stuck(Doubled):
        def forward(self, *_):
            signal.setitimer(signal.ITIMER_PROF, 0.01)
            while not handled:
                pass
            return None, data

    handled, data = [], numpy.ones((1, 2), "float32")
    signal.signal(signal.SIGPROF, lambda *_: handled.append(True))
    return {"value": cntk.user_function(Stuck(cntk.input_variable(2))).eval(data)}


def _killed_at_call(number, action):
    """Kills the process at that one of the calls by which Python changes a file."""
    left = [number]

    def counting(function):
        def call(*arguments, **options):
            left[0] -= 1
            if left[0] < 0:
                os.kill(os.getpid(), KILL)
            return function(*arguments, **options)

        return call

    for name in ("mkdir", "rmdir", "rename", "replace", "unlink", "remove", "write", "fsync"):
        setattr(os, name, counting(getattr(os, name)))
    action()


def _each_kill(prepare, killed_at, look):
    """Returns all that `look` finds after a kill at each moment, and what a later save leaves."""
    found, left, number = set(), set(), 0
    while True:
        with inside(str(number)):
            prepare()
            status = killed_at(number)
            found.add(str(attempt(look)))
            new_model().save("later")
            left.update(name for name in everything() if os.sep + "." in name)
        number += 1
        if not status:
            return [sorted(found), sorted(left)]


def _save(kind, weight, width=3000):
    trainer = trainer_of(new_model(width, weight))
    if kind == "checkpoint":
        trainer.save_checkpoint("m", {"weight": weight})
    elif kind == "session":
        source = cntk.io.MinibatchSourceFromData({"x": numpy.zeros((4, 100), "f")})
        config = cntk.CheckpointConfig("m", restore=False)
        streams = {trainer.model.arguments[0]: source["x"]}
        cntk.training_session(trainer, source, 4, streams, None, int(16 * weight), config).train()
    else:
        trainer.model.save("m")


def save_until_killed(kind, number, width):
    _killed_at_call(number, lambda: _save(kind, 0.5, width))


def _killed(kind, number, width=3000):
    if hasattr(os, "fork"):
        return in_a_child(lambda: save_until_killed(kind, number, width))
    return in_another_python(save_until_killed, kind, number, width).wait()


@program()
def killed_saves(draw):
    whole, pairs = [["0.25", "0.5"], []], [["(0.25, 0.25)", "(0.5, 0.5)"], []]
    right = {"renamed": whole, "copied": whole, "checkpoint": pairs, "session": pairs}
    draw.differs("A save that is killed", True, **right)
    reader = trainer_of(new_model(3000, 0))

    def restored():
        """A session has trained on 16 samples for each unit of its weight."""
        state = reader.restore_from_checkpoint("m")
        noted = state.get("weight") or reader.total_number_of_samples_seen / 16
        return noted, float(reader.model.W.value.min())

    def each_kill(kind, look):
        def prepare():
            _save(kind, 0.25)
            if kind == "copied":
                os.link("m", "other")

        with inside(kind):
            return _each_kill(prepare, lambda number: _killed(kind, number), look)

    looks = {"renamed": lambda: weight_in("m"), "copied": lambda: weight_in("other")}
    return {kind: each_kill(kind, looks.get(kind, restored)) for kind in right}


@program(system=LINUX)
def loads_on_a_read_only_disk_after_a_kill(draw):
    if os.getuid() != 0:
        return {}
    whole = [["(0.25, 0.25)", "(0.25, 0.5)"], []]
    draw.differs("A save that is killed", True, renamed=whole, copied=whole)
    old = new_model(10, 0.25)

    def look():
        def report():
            here = os.getcwd()
            mount("--bind", "-o", "ro", here, here), os.chdir(here)
            os.write(writing, str(attempt(lambda: (weight_in("good"), weight_in("m")))).encode())

        reading, writing = os.pipe()
        in_a_child(report), os.close(writing)
        return os.read(reading, 1000).decode()

    seen = {}
    for name, link in [("renamed", earlier_file), ("copied", lambda to: os.link("m", to))]:
        with inside(name):
            prepare = lambda: (old.save("good"), old.save("m"), link("other"))  # noqa: B023, E731
            seen[name] = _each_kill(prepare, lambda number: _killed("renamed", number, 10), look)
    return seen


@program(system=LINUX)
def two_savers(draw):
    draw.differs("Two processes that save one checkpoint", mixed=0, failed=0)
    trainers, seen = [trainer_of(new_model(200, n)) for n in (1, 2)], {"mixed": 0, "failed": 0}
    reader = trainer_of(new_model(200))
    for _ in range(60):
        reading, writing = os.pipe()
        for weight, trainer in enumerate(trainers, 1):
            if not os.fork():
                os.read(reading, 1)
                os._exit(bool(attempt(trainer.save_checkpoint, "run", {"weight": weight})))
        os.write(writing, b"go"), os.close(reading), os.close(writing)
        seen["failed"] += bool(os.wait()[1] | os.wait()[1])
        state = attempt(reader.restore_from_checkpoint, "run")
        seen["mixed"] += state.get("weight") != float(reader.model.W.value[0, 0])
    return seen
