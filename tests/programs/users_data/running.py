"""Threads, and errors that must say what to do."""

import importlib
import os
import signal
import sys
import threading

import cntk
import numpy
from common import has, main, refusal, same, save, small_model

ROUNDS = 400


def side_by_side(work):
    """Each thread does its own work again and again, and must always get the same."""
    if hasattr(sys, "setswitchinterval"):
        sys.setswitchinterval(1e-5)
    right, found = [work(n) for n in range(3)], [[], [], []]

    def repeat(n):
        found[n] = [work(n) == right[n] for _ in range(ROUNDS)]

    threads = [threading.Thread(target=repeat, args=(n,)) for n in range(3)]
    [each.start() for each in threads], [each.join() for each in threads]
    same([sum(each) for each in found], [ROUNDS] * 3)


def rows(n):
    return numpy.full((n + 1, 3), n, "float32")


def case_one_model():
    model = small_model()
    side_by_side(lambda n: model.eval(rows(n)).tolist())
    side_by_side(lambda n: cntk.as_composite(model).eval(rows(n).tolist()).tolist())
    side_by_side(lambda n: model.eval(rows(n), as_numpy=False).asarray().tolist())
    side_by_side(lambda n: model.grad(rows(n), [model.W]).tolist())


def case_one_evaluator():
    loss = cntk.reduce_sum(small_model())
    evaluator = cntk.Evaluator(loss)
    side_by_side(lambda n: evaluator.test_minibatch({loss.arguments[0]: rows(n)}))


def case_one_source():
    save("data.ctf", "".join("|x {0} {0}\n".format(n) for n in range(3000)).encode())
    reader = cntk.io.CTFDeserializer("data.ctf", {"x": cntk.io.StreamDef("x", 2)})
    source, seen = cntk.io.MinibatchSource(reader, randomize=False), []

    def take(n):
        seen.append(source.next_minibatch(1, {"x": source["x"]})["x"].asarray().item(0))

    side_by_side(take)
    same(sorted(seen), list(range(3 * ROUNDS + 3)))


def case_a_fork_beside_a_serving_thread():
    cntk.cntk_py.set_max_num_cputhreads(1)
    model = small_model()
    server = threading.Thread(target=lambda: any(model.eval(rows(1)) is None for _ in iter(int, 1)))
    server.daemon = True
    right = model.eval(rows(1)).tolist()
    server.start()
    for _ in range(10):
        server.join(0.01)
        if not os.fork():
            signal.alarm(30)
            os._exit(model.eval(rows(1)).tolist() != right)
        same(os.wait()[1], 0)


def case_a_callback_waits_for_a_thread():
    loss, tested = cntk.reduce_sum(small_model()), []
    batch = {loss.arguments[0]: rows(1)}

    class Writer(cntk.logging.ProgressPrinter):
        def on_write_training_update(self, *_):
            tester = threading.Thread(target=lambda: tested.append(trainer.test_minibatch(batch)))
            tester.start(), tester.join(30)

    trainer = cntk.Trainer(loss, (loss, loss), [cntk.sgd(loss.parameters, 0.1)], [Writer(freq=1)])
    trainer.train_minibatch(batch)
    same(len(tested), 1)


def case_what_only_a_gpu_has():
    image = cntk.input_variable((1, 6, 6))
    halves = cntk.convolution(
        cntk.parameter((1, 1, 2, 2), dtype=numpy.float16), cntk.cast(image, numpy.float16)
    )
    has(refusal(halves.eval, numpy.ones((1, 1, 6, 6), "f")), "float16 operation only on a GPU")


main(globals())
