"""costs.py length|threads|batches: prints the bytes that some work asks malloc for, or keeps.

Work that is done again asks again, so these stand for time too, and hardly vary between runs.
counting_malloc.c must be preloaded.
"""

import ctypes
import gc
import json
import sys
import threading

import cntk
import numpy

ASKED, KEPT = (ctypes.c_long.in_dll(ctypes.CDLL(None), name) for name in ("asked", "kept"))
KERNELS = cntk.constant(0.1, (4, 4, 1, 1))
WINDOW = (2, 2), (2, 2)
STEPS = {
    "sqrt": lambda x: cntk.sqrt(x * x + 1),
    "tan": cntk.tan,
    "cast": lambda x: x + cntk.cast(cntk.cast(x, numpy.float64), numpy.float32),
    "crop": lambda x: x + cntk.reduce_sum(cntk.crop_manual(x, cntk.constant(0, (4, 2, 2)), 1, 1)),
    "reduce_prod": lambda x: x + cntk.reduce_prod(cntk.relu(x), 0),
    "convolution_transpose": lambda x: (
        x + cntk.convolution_transpose(KERNELS, x, auto_padding=[False])
    ),
    "unpooling": lambda x: cntk.unpooling(
        cntk.pooling(x, cntk.MAX_POOLING, *WINDOW), x, cntk.MAX_UNPOOLING, *WINDOW
    ),
}


def asked_by(action):
    before = ASKED.value
    action()
    return ASKED.value - before


def of_a_recurrence(step, length):
    x = cntk.sequence.input_variable((4, 8, 8), needs_gradient=True)
    state = cntk.placeholder(x.shape, x.dynamic_axes)
    y = cntk.tanh(step(x + cntk.sequence.past_value(state)))
    loss = cntk.reduce_sum(cntk.sequence.last(y.replace_placeholders({state: y.output})))
    data = {x: [numpy.random.RandomState(0).randn(length, *x.shape).astype("float32")] * 2}
    loss.grad(data)
    return asked_by(lambda: loss.grad(data))


def length():
    return {name: [of_a_recurrence(step, n) for n in (20, 160)] for name, step in STEPS.items()}


def threads():
    """One model serves one thread after another, all of which stay alive. Then it is dropped."""
    data, served, done = (
        numpy.ones((4, 3, 128, 128), "float32"),
        threading.Semaphore(0),
        threading.Event(),
    )
    layers = [cntk.layers.Convolution2D(3, maps, pad=True) for maps in (16, 1)]
    cntk.layers.Convolution2D(3, 1)(cntk.input_variable((3, 8, 8))).eval(data[:, :, :8, :8].copy())
    start, models, kept = (
        KEPT.value,
        [cntk.layers.Sequential(layers)(cntk.input_variable(data.shape[1:]))],
        [],
    )

    def serve():
        models[0].eval(data)
        served.release()
        done.wait()

    for _ in range(6):
        threading.Thread(target=serve).start()
        served.acquire()
        kept.append(KEPT.value - start)
    models.clear(), gc.collect()
    dropped = KEPT.value - start
    done.set()
    return {"one": kept[0], "six": kept[-1], "dropped": dropped}


def batches():
    model = cntk.input_variable((3, 8, 8))
    for number in range(12):
        model = cntk.layers.Convolution2D(1 + 2 * (number % 2), 8 + number, pad=True)(model)
    data, sizes = (
        numpy.ones((40, 3, 8, 8), "float32"),
        numpy.random.RandomState(0).permutation(39) + 2,
    )

    def serve(order):
        return asked_by(lambda: [model.eval(data[:size]) for size in order])

    serve([40] + sorted(sizes))
    return {"mixed": serve(list(sizes) * 3), "sorted": serve(sorted(list(sizes) * 3))}


print("\n" + json.dumps(globals()[sys.argv[1]]()))
