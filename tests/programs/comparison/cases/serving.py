"""Predictions. Ours makes them without the GIL, and what that made whole must stay whole."""

import os
import sys
import threading
import time

import numpy
from drawing import LINUX, attempt, cntk, in_another_python, program, side_by_side, training

WIDTH, LAYERS = 256, 12
BATCH = numpy.ones((64, WIDTH), "float32")


def _deep(weight, between=lambda h: h):
    """For a batch of ones, each layer adds the weight, and so the result is LAYERS times that."""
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
            for _ in range(20):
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
    weight, offset = cntk.parameter((WIDTH,), 0), cntk.constant(0, (WIDTH,))
    model = _deep(weight, lambda h: h + offset)
    levels = [numpy.full(WIDTH, n, "float32") for n in (0, 1)]
    for n, level in enumerate(levels):
        weight.value = level
        model.save("%d.model" % n)
    bare, view = cntk.cntk_py, cntk.NDArrayView.from_dense
    stored, learner = bare.Parameter.value(weight), cntk.sgd([weight], 1)
    of_workers = cntk.data_parallel_distributed_learner(cntk.sgd([weight], 1))
    assigning = [cntk.assign(weight, cntk.constant(level)) for level in levels]
    ways = {
        "value": lambda n: setattr(weight, "value", levels[n]),
        "restore": lambda n: model.restore("%d.model" % n),
        "assign": lambda n: assigning[n].eval(),
        "a view's copy_from": lambda n: stored.copy_from(view(levels[n])),
        "a view's set_value": lambda n: stored.set_value(float(n)),
        "a Value's copy_from": lambda n: bare.Value(stored).copy_from(bare.Value(view(levels[n]))),
        "update": lambda n: learner.update({weight: weight.value - levels[n]}, 1),
        "a worker's update": lambda n: bare.DistributedLearner._update(
            of_workers, {weight: view(weight.value - levels[n])}, 1, False
        ),
        "a constant's value": lambda n: setattr(offset, "value", levels[n] - weight.value),
    }
    mixed = {}
    for name, way in ways.items():
        way(0), way(1)  # an error would be lost in another thread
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
    return {
        "found": sorted(_predictions_beside(model, lambda: setattr(unused, "value", BATCH[0, :1])))
    }


@program(system=LINUX)
def other_threads_during_a_prediction(draw):
    """Once it is woken, the other thread can only look while this one lets go of the GIL."""
    draw.differs("`eval` and `forward`", could_look=[True, True])
    model, state = _deep(1), {"is_inside": False, "has_looked": False}
    x, batch = model.arguments[0], numpy.ones((4096, WIDTH), "float32")
    sys.setswitchinterval(1000)

    def could_look(predict):
        predict(), predict()
        woken = threading.Event()
        looker = threading.Thread(
            target=lambda: woken.wait() and state.update(has_looked=state["is_inside"])
        )
        looker.start()
        state["is_inside"] = True
        woken.set()
        predict()
        state["is_inside"] = False
        looker.join()
        return state["has_looked"]

    ways = [lambda: model.eval(batch), lambda: model.forward({x: batch}, [model.output])]
    return {"could_look": [could_look(way) for way in ways]}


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


@training(2)
def repeated_predictions(draw):
    """Ours repeats a small network's last prediction. Its other uses come in between."""
    layers, x = cntk.layers, cntk.input_variable((2, 5, 5), needs_gradient=True, name="x")
    features = layers.BatchNormalization(map_rank=1)(layers.Convolution2D(3, 4, name="inner")(x))
    scale = cntk.parameter((), 0.5)
    factor = cntk.exp(scale) if draw.happens(0.3) else scale  # a node that the input does not reach
    model = layers.Dense(3)(layers.Dropout(0.5, seed=3)(cntk.tanh(features))) * factor
    loss = cntk.reduce_sum(model * model)
    trainer = cntk.Trainer(model, (loss, None), [cntk.sgd(model.parameters, 2**-8)])

    def batch(count=2):
        return draw.normal((count,) + x.shape).astype("f")

    def new_weights():
        for parameter in model.parameters:
            parameter.value = numpy.asarray(draw.normal(parameter.shape) / 4, "f")

    def stale_value():
        """It may be an error to read it, but it must not have become the next prediction."""
        given = batch()
        right, value = model.eval(given), model.eval(given, as_numpy=False)
        model.eval(batch()), model.eval(batch())
        found = attempt(value.asarray)
        return isinstance(found, dict) or bool(numpy.allclose(found, right))

    others = [
        new_weights,
        stale_value,
        lambda: trainer.train_minibatch({x: batch(4)}),
        lambda: model.eval(batch(draw.pick(1, 2, 7))),
        lambda: model.eval({"x": batch()[:, :, ::-1]}),
        lambda: model.eval(batch()[0]),
        lambda: model.eval({x: cntk.Value(batch())}),
        lambda: model.forward({x: batch()}, [model.output], {model.output})[1][model.output],
        lambda: model.grad({x: batch()}, [x]),
        lambda: attempt(model.eval, batch().reshape(2, 50)),
    ]
    new_weights()
    seen = []
    for _ in range(6):
        arrays = [batch() for _ in range(4)]
        with side_by_side():
            seen.append([model.eval(each) for each in arrays])
        seen.append(draw.pick(*others)())
    return {"seen": seen}
