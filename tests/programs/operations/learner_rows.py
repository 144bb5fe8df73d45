"""Each learner takes a few steps on an embedding, beside its paper's or CNTK's own formula."""

import cntk
import numpy
from checks import require_close
from numpy import sqrt
from rows import pick, row
from scipy import sparse

RATE, MOMENTUM, DECAY, SAMPLES, EPSILON = 0.25, 0.75, 0.875, 6, 2e-8


# A formula gets the mean gradient, the steps so far, its state and the momentum's gain.
# It returns what is to be subtracted, before the rate.
def sgd(g, step, state, gain):
    return g


def momentum_sgd(g, step, state, gain):
    state["v"] = MOMENTUM * state.get("v", 0) + gain * g
    return state["v"]


def nesterov(g, step, state, gain):
    return MOMENTUM * momentum_sgd(g, step, state, gain) + gain * g


def adagrad(g, step, state, gain):
    state["sum"] = state.get("sum", 0) + g * g
    return g / sqrt(state["sum"] + 1e-16)


def mean_square(g, state):
    state["square"] = DECAY * state.get("square", 0) + (1 - DECAY) * g * g
    return state["square"]


def adam(g, step, state, gain):
    correction = sqrt(1 - DECAY**step) / (1 - MOMENTUM**step)
    return momentum_sgd(g, step, state, gain) * correction / (sqrt(mean_square(g, state)) + EPSILON)


def adamax(g, step, state, gain):
    state["largest"] = numpy.maximum(DECAY * state.get("largest", 0), abs(g))
    return momentum_sgd(g, step, state, gain) / (1 - MOMENTUM**step) / (state["largest"] + EPSILON)


def fsadagrad(g, step, state, gain):
    scale = sqrt(SAMPLES * (1 - DECAY**step) / (mean_square(g, state) + 1e-99))
    return momentum_sgd(g * numpy.minimum(scale, 10), step, state, gain)


def adadelta(g, step, state, gain):
    change = g * sqrt((state.get("change", 0) + 1e-4) / (mean_square(g, state) + 1e-4))
    state["change"] = DECAY * state.get("change", 0) + (1 - DECAY) * change**2
    return change


def rmsprop(g, step, state, gain):
    state.setdefault("square", g * g)
    size, agrees = state.get("size", 0.02), state.get("sign", 0) * g > 0
    state["size"] = numpy.where(
        agrees, numpy.minimum(size * 1.25, 10), numpy.maximum(size * 0.75, 2**-7)
    )
    state["sign"] = numpy.sign(g)
    return g * state["size"] / sqrt(mean_square(g, state) + 1e-6)


def arguments_of(formula, has_gain):
    momentum = cntk.momentum_schedule(MOMENTUM), has_gain
    decay = (cntk.momentum_schedule(DECAY),)
    return {
        sgd: (),
        adagrad: (False,),
        adadelta: (DECAY, 1e-4),
        rmsprop: (DECAY, 1.25, 0.75, 10, 2**-7, False),
        momentum_sgd: momentum,
        nesterov: momentum,
    }.get(formula, momentum + decay)


def train(
    random, make_learner, formula, is_sparse, words, prepared=lambda g, w: g, finished=lambda w: w
):
    """`words` gives each step's rows of the table. Midway, a checkpoint is restored."""
    dtype = pick(random, numpy.float32, numpy.float64)
    right, state = random.standard_normal((5, 3)).astype("float32").astype(float), {}
    x, target = cntk.input_variable(5, dtype, is_sparse=is_sparse), cntk.input_variable(3, dtype)
    table = cntk.parameter(init=right.astype(dtype), dtype=dtype)
    loss, learner = cntk.squared_error(cntk.times(x, table), target), make_learner([table])
    for step in range(1, 5):
        if step == 3:
            saved, learner = learner.create_checkpoint(), make_learner([table])
            learner.restore_from_checkpoint(saved)
        rows, targets = (
            numpy.eye(5, dtype=dtype)[words()],
            random.standard_normal((SAMPLES, 3)).astype(dtype),
        )
        trainer = cntk.Trainer(loss, (loss, None), [learner])
        trainer.train_minibatch(
            {x: sparse.csr_matrix(rows) if is_sparse else rows, target: targets}
        )
        gradient = 2 * rows.T.dot(rows.dot(right) - targets) / SAMPLES
        right = finished(right - RATE * formula(prepared(gradient, right), step, state))
        require_close(
            "the table after step %d" % step,
            table.value,
            right,
            2e-4 if dtype == numpy.float32 else 1e-5,  # in adamax, only a CPU adds epsilon
        )


def add_row(name, formula):
    def check(random, is_sparse, words, options=(), **changes):
        has_gain = pick(random, False, True)
        options = dict(options, minibatch_size=cntk.learners.IGNORE)
        options.update({"adamax": formula is adamax, "epsilon": EPSILON} if name == "adam" else {})

        def make_learner(parameters):
            rate = cntk.learning_parameter_schedule(RATE)
            return getattr(cntk, name)(
                parameters, rate, *arguments_of(formula, has_gain), **options
            )

        def with_gain(g, step, state):
            return formula(g, step, state, 1 - MOMENTUM * has_gain)

        train(random, make_learner, with_gain, is_sparse, words, **changes)

    def some_rows(random):
        # On sparse input, momentum_sgd moves only the rows in use, as a user of large tables wants.
        is_sparse = pick(random, False, True)
        needs_all = is_sparse and formula is momentum_sgd
        check(
            random,
            is_sparse,
            lambda: random.permutation(SAMPLES) % 5 if needs_all else random.randint(0, 5, SAMPLES),
        )

    def with_penalties_and_clipping(random):
        truncates, is_sparse = pick(random, False, True), pick(random, False, True)
        l2 = 0 if is_sparse else 0.125  # CNTK refuses it for a sparse gradient
        options = {
            "l1_regularization_weight": 2**-5,
            "l2_regularization_weight": l2,
            "gradient_clipping_threshold_per_sample": 0.5,
            "gradient_clipping_with_truncation": truncates,
        }

        def prepared(g, w):
            return (
                g.clip(-0.5, 0.5) if truncates else g * min(1, 0.5 / numpy.linalg.norm(g))
            ) + l2 * w

        def finished(w):
            return numpy.sign(w) * numpy.maximum(abs(w) - RATE * 2**-5, 0)

        check(
            random,
            is_sparse,
            lambda: random.permutation(SAMPLES) % 5,
            options,
            prepared=prepared,
            finished=finished,
        )

    for function in (some_rows, with_penalties_and_clipping):
        function.__name__ += "_by_" + formula.__name__
        row(name, "learning_parameter_schedule", "momentum_schedule")(function)


for each in (sgd, momentum_sgd, nesterov, adagrad, adam, fsadagrad, adadelta, rmsprop):
    add_row(each.__name__, each)
add_row("adam", adamax)


@row("universal", "assign")
def of_plain_descent(random):
    def update(parameters, gradients):
        return cntk.combine(
            [cntk.assign(p, p - g * (RATE / SAMPLES)) for p, g in zip(parameters, gradients)]
        )

    train(
        random,
        lambda parameters: cntk.universal(update, parameters),
        lambda g, step, state: g,
        False,
        lambda: random.randint(0, 5, SAMPLES),
    )


@row(
    "learning_parameter_schedule_per_sample",
    "learning_rate_schedule",
    "training_parameter_schedule",
    "UnitType",
)
def for_each_sample(random):
    rate = pick(
        random,
        cntk.learning_parameter_schedule_per_sample(RATE / SAMPLES),
        cntk.learning_parameter_schedule(RATE / 2, minibatch_size=SAMPLES // 2),
        cntk.learning_rate_schedule(RATE, cntk.UnitType.minibatch),
        cntk.training_parameter_schedule(RATE / SAMPLES, cntk.UnitType.sample),
    )
    train(
        random,
        lambda parameters: cntk.sgd(parameters, rate),
        lambda g, step, state: g,
        False,
        lambda: random.randint(0, 5, SAMPLES),
    )


@row("momentum_schedule_per_sample", "momentum_as_time_constant_schedule")
def of_momentum(random):
    momentum = pick(
        random,
        cntk.momentum_schedule_per_sample(MOMENTUM ** (1.0 / SAMPLES)),
        cntk.momentum_as_time_constant_schedule(-SAMPLES / numpy.log(MOMENTUM)),
    )

    def make_learner(parameters):
        return cntk.momentum_sgd(
            parameters, cntk.learning_parameter_schedule(RATE), momentum, False
        )

    train(
        random,
        make_learner,
        lambda g, step, state: momentum_sgd(g, step, state, 1),
        False,
        lambda: random.randint(0, 5, SAMPLES),
    )
