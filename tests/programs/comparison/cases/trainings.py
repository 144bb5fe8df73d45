"""Whole training steps. CNTK lets other Python threads run during these."""

import os
import threading

import numpy
from drawing import Lazy, cntk, model_file, side_by_side, training

sparse = Lazy("scipy.sparse")
LEARNERS = {
    "sgd": lambda p, rate: cntk.sgd(p, rate),
    "momentum": lambda p, rate: cntk.momentum_sgd(p, rate, 0.9),
    "plain momentum": lambda p, rate: cntk.momentum_sgd(p, rate, 0.5, unit_gain=False),
    "nesterov": lambda p, rate: cntk.nesterov(p, rate, 0.9),
    "adam": lambda p, rate: cntk.adam(p, rate, 0.9, epsilon=0.01),
    "adamax": lambda p, rate: cntk.adam(p, rate, 0.9, epsilon=0.01, adamax=True),
    "fsadagrad": lambda p, rate: cntk.fsadagrad(p, rate, 0.9),
    "rmsprop": lambda p, rate: cntk.rmsprop(p, rate, 0.9, 1.2, 0.7, 10, 0.1, False),
    "adagrad": lambda p, rate: cntk.adagrad(p, rate),
    "adadelta": lambda p, rate: cntk.adadelta(p, rate),
}
ON_SPARSE_INPUT = {"nesterov": "`nesterov` with sparse input"}
ON_SPARSE_INPUT.update(
    dict.fromkeys(["adam", "fsadagrad", "rmsprop"], "`rmsprop` with sparse input")
)


def _trainer(loss, name, rate=0.01):
    cntk.cntk_py.reset_random_seed(1)  # a learner draws the seed of its noise, and saves it
    learner = LEARNERS[name](loss.parameters, cntk.learning_parameter_schedule(rate))
    return cntk.Trainer(loss, (loss, loss), [learner])


@training(4)
def learner(draw):
    """Eighths keep each gradient exact, so that only the learner rounds."""
    name, shape = draw.pick(*sorted(LEARNERS)), draw.shape(draw.integer(1, 3), 70000)
    draw.note(name=name, shape=shape)
    weights, x = cntk.parameter(shape, draw.normal(shape)), cntk.input_variable(shape, draw.dtype)
    trainer = _trainer(cntk.reduce_sum(weights * x), name)
    for _ in range(3):
        with side_by_side():
            trainer.train_minibatch({x: draw.whole((2,) + shape, 1, 16) / 8})
    file = "%d-%d" % (os.getpid(), threading.get_ident())
    trainer.save_checkpoint(file)
    return {"weights": weights.value, "state": model_file(file + ".ckp")}


@training(2)
def learner_on_sparse_input(draw):
    name, words = draw.pick("sgd", "momentum", "adagrad", *ON_SPARSE_INPUT), draw.pick(9, 300)
    draw.note(name=name)
    start, factors = draw.normal((words, draw.pick(1, 8, 65))), draw.whole((1,), 1, 3)
    batches = [draw.numbers.randint(words, size=5) for _ in range(3)]

    def trained(is_sparse):
        x = cntk.input_variable(words, draw.dtype, is_sparse=is_sparse)
        table = cntk.parameter(start.shape, start)
        trainer = _trainer(cntk.reduce_sum(cntk.times(x, table) * cntk.constant(factors)), name)
        for batch in batches:
            sparse = cntk.Value.one_hot(batch.tolist(), words, draw.dtype.type)
            dense = numpy.eye(words, dtype=draw.dtype)[batch]
            trainer.train_minibatch({x: sparse if is_sparse else dense})
        return table.value

    dense = trained(False)  # the wheel vouches for this one
    if name in ON_SPARSE_INPUT:
        draw.differs(ON_SPARSE_INPUT[name], sparse=dense)
        if draw.is_wheel:
            return {"dense": dense}
    return {"dense": dense, "sparse": trained(True)}


@training(2)
def embedding(draw):
    """The rows have any number of words, and later batches have more. The table may serve twice."""
    words, width = draw.pick(5, 300, 20000), draw.pick(1, 10, 65, 300)
    x = cntk.sequence.input_variable(words, draw.dtype, is_sparse=True)
    table = cntk.parameter((words, width), draw.normal((words, width)))
    loss = cntk.reduce_sum(cntk.square(cntk.times(x, table)))
    if draw.happens(0.3):
        loss += cntk.reduce_sum(cntk.times(x, table))
    trainer, losses = _trainer(loss, draw.pick("sgd", "momentum"), 2**-8), []

    def sequence():
        rows, entries = draw.integer(1, 40), draw.integer(1, 60)
        places = [draw.numbers.randint(most, size=entries) for most in (rows, words)]
        return sparse.csr_matrix((draw.normal((entries,)), places), (rows, words))

    for count in (1, 9, 2):
        batch = {x: [sequence() for _ in range(count)]}
        with side_by_side():
            trainer.train_minibatch(batch)
        losses.append(draw.dtype.type(trainer.previous_minibatch_loss_average))
    return {"losses": losses, "table": table.value}


def _image_network(draw):
    layers, size, maps = cntk.layers, draw.pick(9, 16, 28), draw.pick(3, 8, 17)
    x = cntk.input_variable((3, size, size), draw.dtype)
    with cntk.default_options(dtype=draw.dtype.type):
        first = layers.BatchNormalization(map_rank=1)(layers.Convolution2D(3, maps, bias=False)(x))
        second = layers.Convolution2D(1, maps, activation=cntk.tanh)(first) + first
        pooled = layers.AveragePooling((2, 2), 2)(cntk.sigmoid(second))
        features = layers.Dropout(0.25, seed=7)(pooled)
    return x, features, lambda count: draw.normal((count,) + x.shape)


def _recurrent_network(draw):
    layers, x = cntk.layers, cntk.sequence.input_variable(draw.pick(3, 40), draw.dtype)
    with cntk.default_options(dtype=draw.dtype.type):
        cell = draw.pick(layers.LSTM, layers.GRU)(draw.pick(7, 64))
        start = cntk.constant(0, dtype=draw.dtype.type)
        features = layers.Fold(cell, draw.happens(), start)(x)
    return x, features, lambda n: [draw.normal((draw.integer(1, 6),) + x.shape) for _ in range(n)]


@training(3)
def network(draw):
    x, features, make_batch = draw.pick(_image_network, _recurrent_network)(draw)
    with cntk.default_options(dtype=draw.dtype.type):
        scores, labels = cntk.layers.Dense(5)(features), cntk.input_variable(5, draw.dtype)
    for parameter in scores.parameters:
        parameter.value = draw.normal(parameter.shape) / 8
    trainer, seen = _trainer(cntk.cross_entropy_with_softmax(scores, labels), "momentum"), {}
    for step in range(3):
        count = draw.pick(2, 7, 16, 21)
        batch = {x: make_batch(count), labels: numpy.eye(5, dtype=draw.dtype)[[step] * count]}
        with side_by_side():
            trainer.train_minibatch(batch)
        seen["loss %d" % step] = draw.dtype.type(trainer.previous_minibatch_loss_average)
    seen["tested"] = draw.dtype.type(trainer.test_minibatch(batch))
    seen["predicted"] = [scores.eval(batch[x]) for _ in range(2)]
    return dict(seen, weights=[each.value for each in scores.parameters])


@training()
def parameter_outside_the_loss(draw):
    x = cntk.input_variable(3, draw.dtype)
    used, idle = (cntk.parameter((3,), draw.normal((3,))) for _ in range(2))
    loss, data = cntk.reduce_sum(x * used), draw.normal((1, 3))
    right = {"used": used.value - data[0] / 2, "idle": idle.value}
    draw.differs("A learner's parameter that the loss does not use", True, **right)
    model = cntk.combine(loss, x * idle)
    trainer = cntk.Trainer(model, (loss, None), [cntk.sgd(model.parameters, 0.5)])
    trainer.train_minibatch({x: data})
    return {"used": used.value, "idle": idle.value}
