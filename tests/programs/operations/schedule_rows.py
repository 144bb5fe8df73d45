"""Schedules in each unit and form, beside the formula of their docs, step by step."""

import cntk
import numpy
from checks import require_close
from rows import long_row, pick, row

IGNORE = cntk.learners.IGNORE
STEPS = 12
WITH_MOMENTUM = ["momentum_sgd", "nesterov", "fsadagrad", "adam"]
LEARNERS = ["sgd", "adagrad", "adadelta", "rmsprop"] + WITH_MOMENTUM


class Formula(object):
    """A drawn schedule. Its unit is the minibatch size that it is meant for, if it names one."""

    def __init__(self, random, choices):
        self.values = [pick(random, *choices) for _ in range(random.randint(1, 5))]
        self.values[-1] = self.values[-1] or max(choices)
        self.lengths = [pick(random, 1, 1, 2) for _ in self.values]
        self.epoch_size = pick(random, None, 3, 7) if len(self.values) > 1 else None
        self.unit, self.start = pick(random, None, IGNORE, 1, 4), (0, 0)

    def given(self):
        if len(self.values) == 1:
            return self.values[0]
        return [x if n == 1 else (n, x) for n, x in zip(self.lengths, self.values)]

    def of_rates(self, random):
        given, epoch_size = self.given(), self.epoch_size
        ways = [cntk.learning_parameter_schedule(given, self.unit, epoch_size)]
        if self.unit in (1, IGNORE):
            unit = cntk.UnitType.sample if self.unit == 1 else cntk.UnitType.minibatch
            ways.append(cntk.learning_rate_schedule(given, unit, epoch_size))
            ways.append(cntk.training_parameter_schedule(given, unit, epoch_size))
        if self.unit == 1:
            ways.append(cntk.learning_parameter_schedule_per_sample(given, epoch_size))
        return pick(random, *ways)

    def of_momentum(self, random):
        ways = [cntk.momentum_schedule(self.given(), self.epoch_size, self.unit)]
        if self.unit == 1:
            ways.append(cntk.momentum_schedule_per_sample(self.given(), self.epoch_size))
            times = [(n, -1 / numpy.log(x)) for n, x in zip(self.lengths, self.values)]
            ways.append(cntk.momentum_as_time_constant_schedule(times, self.epoch_size))
        return pick(random, *ways)

    def at(self, samples, sweeps):
        since = samples - self.start[0], sweeps - self.start[1]
        epoch = since[0] // self.epoch_size if self.epoch_size else since[1]
        spelled_out = numpy.repeat(self.values, self.lengths)
        return spelled_out[min(epoch, len(spelled_out) - 1)]


class Slope(object):
    """The gradient of these weights is the sum of the minibatch's rows."""

    def __init__(self, random, width=3):
        self.random, self.x = random, cntk.input_variable(width, numpy.float64)
        self.weights = cntk.parameter(width, 0, numpy.float64)
        self.loss = cntk.reduce_sum(self.x * self.weights)

    def steps(self):
        """Gives the rows, whether they end a sweep, and the counts before them."""
        samples = sweeps = 0
        for _ in range(STEPS):
            rows = self.random.uniform(1, 2, (self.random.randint(1, 5),) + self.x.shape)
            ends_a_sweep = bool(self.random.rand() < 0.4)
            yield rows, ends_a_sweep, (samples, sweeps)
            samples, sweeps = samples + len(rows), sweeps + ends_a_sweep

    def trained_by(self, learners):
        trainer = cntk.Trainer(None, (self.loss, None), learners)
        return lambda rows, ends: trainer.train_minibatch({self.x: rows}, is_sweep_end=ends)


@row("sgd", "momentum_sgd", "Learner")
def with_resets_and_shared_schedules(random):
    slope, own_size = Slope(random), pick(random, None, None, IGNORE, 5)
    rates, momenta = Formula(random, (0, 0.125, 0.25)), Formula(random, (0.5, 0.75, 0.875))
    schedules = rates.of_rates(random), momenta.of_momentum(random)
    cntk.momentum_sgd([cntk.parameter(1)], *schedules, minibatch_size=9)
    cntk.sgd([cntk.parameter(1)], schedules[0], use_mean_gradient=True)
    has_momentum = pick(random, False, True)
    if has_momentum:
        learner = cntk.momentum_sgd(
            [slope.weights], *schedules, unit_gain=False, minibatch_size=own_size
        )
    else:
        learner = cntk.sgd([slope.weights], schedules[0], minibatch_size=own_size)
    train, right, speed = slope.trained_by([learner]), 0, 0
    unit = own_size if rates.unit is None else rates.unit
    for rows, ends_a_sweep, counts in slope.steps():
        if random.rand() < 0.2:
            rates = Formula(random, (0, 0.0625, 0.5))
            learner.reset_learning_rate(rates.of_rates(random))
            rates.start, unit = counts, (own_size or unit) if rates.unit is None else rates.unit
        assert learner.learning_rate() == rates.at(*counts)
        its_unit = own_size if momenta.unit is None else momenta.unit
        momentum = momenta.at(*counts) ** (len(rows) / float(its_unit or len(rows)))
        speed = has_momentum * momentum * speed + rates.at(*counts) * rows.sum(0) / (
            unit or len(rows)
        )
        right = right - speed
        assert train(rows, ends_a_sweep)
        require_close("the weights", slope.weights.value, right, 1e-9)


def make(name, weights, rates, **options):
    more = {"rmsprop": (0.875, 1.25, 0.75, 10, 0.125)}.get(name, (0.5,) * (name in WITH_MOMENTUM))
    return getattr(cntk, name)([weights], rates, *more, **options)


def trained(seed, name, rates, **options):
    slope = Slope(numpy.random.RandomState(seed))
    learner = make(name, slope.weights, rates(0) if callable(rates) else rates, **options)
    train = slope.trained_by([learner])
    for rows, ends_a_sweep, (samples, _) in slope.steps():
        if callable(rates):
            learner.reset_learning_rate(cntk.learning_parameter_schedule(rates(samples)))
        train(rows, ends_a_sweep)
    return slope.weights.value


def add_row(name):
    """learner_rows.py has each learner's formula, at a steady rate."""

    def under_a_schedule(random):
        seed, rates = random.randint(10**6), [0, 0.125, 0, 0.25]
        found = trained(seed, name, rates, epoch_size=4)
        by_hand = trained(seed, name, lambda samples: rates[min(samples // 4, 3)] + 1e-30)
        require_close("the weights", found, by_hand, 1e-9)
        found = trained(seed, name, 0.125, use_mean_gradient=True)
        require_close("the weights", found, trained(seed, name, 0.125, minibatch_size=IGNORE), 0)

        slope = Slope(random, 4000)
        noisy = make(name, slope.weights, 1e-30, gaussian_noise_injection_std_dev=0.5)
        train = slope.trained_by([noisy])
        for _ in range(4):
            train(numpy.ones((1, 4000)), False)
        assert abs(slope.weights.value.std() - 1) < 0.08  # four different draws

    under_a_schedule.__name__ += "_by_" + name
    long_row(name)(under_a_schedule)


for each in LEARNERS:
    add_row(each)


@row("set_default_unit_gain_value", "default_unit_gain_value")
def for_later_learners(random):
    name, seed = pick(random, *WITH_MOMENTUM), random.randint(10**6)
    for has_gain in (False, True):
        cntk.set_default_unit_gain_value(has_gain)
        assert cntk.default_unit_gain_value() == has_gain
        require_close(
            "the weights", trained(seed, name, 0.5), trained(seed, name, 0.5, unit_gain=has_gain), 0
        )


@row("Trainer")
def until_every_rate_has_ended(random):
    """A last rate of 0 ends the learning. The trainer counts for as long as any learner goes on."""
    slope, frozen = Slope(random), cntk.parameter(3, 1, numpy.float64)
    learners = [cntk.sgd([frozen], 0), cntk.sgd([slope.weights], [1, 0], epoch_size=4)]
    trainer = cntk.Trainer(None, (slope.loss + cntk.reduce_sum(frozen * slope.x), None), learners)
    answers = [trainer.train_minibatch({slope.x: numpy.ones((2, 3))}) for _ in range(4)]
    assert answers == [True, True, False, False]
    assert trainer.total_number_of_samples_seen == 4
    batch, device = {slope.x: numpy.ones((1, 3))}, cntk.use_default_device()
    assert (
        trainer.train_minibatch(batch, [trainer.loss_function.output], device)[1].popitem()[1] == -3
    )
    assert (frozen.value.tolist(), slope.weights.value.tolist()) == ([1] * 3, [-2] * 3)


class Descent(cntk.UserLearner):
    def update(self, gradients, samples, ends_a_sweep):
        for weights, gradient in gradients.items():
            weights.value = weights.value - self.learning_rate() * gradient.to_ndarray() / samples
        return True


@row("UserLearner")
def with_a_schedule(random):
    slope, rates, right = Slope(random), Formula(random, (0, 0.125, 0.25)), 0
    learner = Descent([slope.weights], rates.of_rates(random), as_numpy=pick(random, False, True))
    train = slope.trained_by([learner])
    for rows, ends_a_sweep, counts in slope.steps():
        if random.rand() < 0.2:
            rates = Formula(random, (0.0625, 0.5))
            learner.reset_learning_rate(rates.of_rates(random))
            rates.start = counts
        assert learner.total_number_of_samples_seen() == counts[0]
        train(rows, ends_a_sweep)
        right = right - rates.at(*counts) * rows.mean(0)
        require_close("the weights", slope.weights.value, right, 1e-9)


@row("Learner")
def updated_by_hand(random):
    weights, gradient = cntk.parameter(3, 0), random.uniform(1, 2, 3).astype("f")
    learner = cntk.sgd([weights], [1, 2])
    for _ in range(2):
        learner.update({weights: gradient.copy()}, 4, is_sweep_end=True)
    require_close("the weights", weights.value, -3 * gradient / 4, 1e-6)
