"""Ours predicts without the GIL. What the GIL made whole in the wheel must stay whole."""

import os
import threading
import time

import numpy
from drawing import LINUX, cntk, in_another_python, program

WIDTH, LAYERS = 256, 12
BATCH = numpy.ones((64, WIDTH), "float32")


def _deep(weight, between=lambda h: h):
    """With weights of 1 / WIDTH, each layer adds the one bias, and so the result is LAYERS times it."""
    h = cntk.input_variable(WIDTH)
    for _ in range(LAYERS):
        h = between(cntk.times(h, cntk.constant(1 / WIDTH, (WIDTH, WIDTH))) + weight)
    return h - 1


def _in_threads(*actions):
    threads = [threading.Thread(target=action) for action in actions]
    [thread.start() for thread in threads], [thread.join() for thread in threads]


def _predictions_beside(model, change):
    """Gives all the numbers that two clones predict, while another thread does that."""
    found, done = set(), []

    def serving(clone):
        def serve():
            for _ in range(40):
                found.update(numpy.unique(clone.eval(BATCH)).tolist())
            done.append(clone)

        return serve

    def keep_changing():
        while len(done) < 2:
            change()
            time.sleep(0.0002)

    _in_threads(serving(model.clone("share")), serving(model.clone("share")), keep_changing)
    return found


@program(system=LINUX)
def weights_that_change_while_serving(draw):
    weight = cntk.parameter((WIDTH,), 0)
    model, levels = _deep(weight), [numpy.full(WIDTH, n, "float32") for n in (0, 1)]
    files = []
    for level in levels:
        weight.value = level
        files.append("%d.model" % level[0])
        model.save(files[-1])
    view, learner = cntk.NDArrayView.from_dense, cntk.sgd([weight], 1)
    assigning = [cntk.assign(weight, cntk.constant(level)) for level in levels]
    ways = {
        "value": lambda n: setattr(weight, "value", levels[n]),
        "restore": lambda n: model.restore(files[n]),
        "assign": lambda n: assigning[n].eval(),
        "copy_from": lambda n: cntk.cntk_py.Parameter.value(weight).copy_from(view(levels[n])),
        "update": lambda n: learner.update({weight: weight.value - levels[n]}, 1),
    }
    mixed = {}
    for name, way in ways.items():
        found = _predictions_beside(model, lambda way=way: way(draw.integer(0, 1)))
        mixed[name] = sorted(found - {0, LAYERS})
    return mixed


@program(system=LINUX)
def counter_in_a_served_model(draw):
    counter = cntk.constant(0, (1,))
    model = _deep(0) + cntk.assign(counter, counter + 1)
    return {"each once": sorted(_predictions_beside(model, lambda: None))}


@program(system=LINUX)
def users_function_in_a_served_model(draw):
    class Doubling(cntk.ops.functions.UserFunction):
        def __init__(self, operand, name="doubling"):
            super().__init__([operand], name=name)

        def infer_outputs(self):
            operand = self.inputs[0]
            return [cntk.output_variable(operand.shape, operand.dtype, operand.dynamic_axes)]

        def clone(self, inputs):
            return Doubling(inputs[0])

        def forward(self, values, device=None, outputs_to_retain=None):
            unused.value = unused.value + 1
            return None, 2 * values

    unused = cntk.parameter((1,), 0)
    model = _deep(0, lambda h: cntk.user_function(Doubling(h)))
    return {"found": sorted(_predictions_beside(model, lambda: setattr(unused, "value", BATCH[0, :1])))}


def _serve_for_ever():
    model = _deep(1)
    model.eval(BATCH)
    threading.Thread(target=lambda: [model.eval(BATCH) for _ in iter(int, 1)], daemon=True).start()
    time.sleep(0.05)
    return model


@program(system=LINUX)
def end_and_fork_while_serving(draw):
    ends = [in_another_python(_serve_for_ever).wait() for _ in range(2)]
    model, children = _serve_for_ever(), []
    for _ in range(5):
        child = os.fork()
        if not child:
            weight = cntk.parameter((1,), 0)
            weight.value = BATCH[0, :1]
            os._exit(int(model.clone("share").eval(BATCH)[0, 0]))
        children.append(os.WEXITSTATUS(os.waitpid(child, 0)[1]))
    return {"ends": ends, "children": children}
