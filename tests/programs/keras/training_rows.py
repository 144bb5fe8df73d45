"""Losses, metrics, optimisers, initialisers, constraints and regularisers."""

import keras
import numpy
from keras import backend as K
from keras import layers
from keras_rows import RATE, fill, numbers, row

LOSSES = """binary_crossentropy categorical_crossentropy categorical_hinge cosine_proximity hinge
    kullback_leibler_divergence logcosh mean_absolute_error mean_absolute_percentage_error
    mean_squared_error mean_squared_logarithmic_error poisson sparse_categorical_crossentropy
    squared_hinge"""
METRICS = """binary_accuracy categorical_accuracy sparse_categorical_accuracy
    sparse_top_k_categorical_accuracy top_k_categorical_accuracy"""


def add_measure(title, loss, metric, steps):
    """Each sample, or each step, has a weight. One of them is 0."""

    @row("%s with the axes %s" % (title, steps))
    def check(random):
        model = keras.Sequential([layers.Dense(7, activation="softmax", input_shape=steps + (3,))])
        fill(random, model)
        mode = "temporal" if len(steps) == 1 else None
        model.compile(
            keras.optimizers.SGD(RATE),
            loss,
            metric,
            sample_weight_mode=mode,
            weighted_metrics=metric,
        )
        x, classes = 4 * numbers(random, 16, *steps + (3,)), random.randint(7, size=(16,) + steps)
        y = (
            classes[..., None]
            if "sparse" in title
            else numpy.eye(7)[classes] * 0.875 + 0.125 * ("percent" in title)
        )
        y = y.round() if metric else y
        weights = random.randint(3, size=(16,) + steps[: bool(mode)]).astype("float32")
        results, before = (
            [model.evaluate(x, y, 8, 0), model.train_on_batch(x, y, weights)],
            model.get_weights(),
        )
        model.train_on_batch(x, y, weights)
        return results + [(old - new) / RATE for old, new in zip(before, model.get_weights())]


for name in LOSSES.split():
    for axes in ((), (4,), (2, 3)):
        add_measure("losses." + name, name, None, axes)
for name in METRICS.split():
    for axes in ((),) if "top_k" in name or "sparse" in name else ((), (4,)):
        of_its_labels = "sparse_" * ("sparse" in name) + "categorical_crossentropy"
        add_measure("metrics." + name, of_its_labels, [name], axes)


@row("backend.function in a large step")
def large_step(random):
    """Metrics, moving averages and kept states are those of before the step."""
    x = keras.Input(batch_shape=(3, 4, 2))
    hidden = layers.GRU(3, stateful=True)(
        layers.BatchNormalization(momentum=0.5)(layers.Dense(2)(x))
    )
    model = keras.Model(x, [layers.Dense(2)(hidden), hidden])
    fill(random, model)
    model.compile(keras.optimizers.SGD(1.0), "mse", ["mae"])
    batch = numbers(random, 3, 4, 2), [numbers(random, 3, 2), numbers(random, 3, 3)]
    return [model.train_on_batch(*batch) for _ in range(3)] + model.get_weights()


def add_optimiser(name, **options):
    """The gradients do not depend on the weights, so that no step can see another's order."""

    @row("optimizers.%s %r" % (name, sorted(options.items())), "optimizers.clip_norm")
    def check(random):
        model = keras.Sequential([layers.Dense(3, input_shape=(4,))])
        fill(random, model)
        model.compile(
            getattr(keras.optimizers, name)(**options),
            lambda y, predicted: K.sum(y * predicted, -1),
        )
        results = []
        for size in (1, 4, 0.25, 0.25, 2):
            before = model.get_weights()
            model.train_on_batch(numbers(random, 2, 4), size * numbers(random, 2, 3))
            changes = [new - old for old, new in zip(before, model.get_weights())]
            results.append(numpy.concatenate(changes, None) * 100)
        return results


for name in ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax"):
    add_optimiser(name)
    add_optimiser(name, decay=0.5)
add_optimiser("SGD", momentum=0.5)
add_optimiser("SGD", momentum=0.5, nesterov=True)
add_optimiser("SGD", clipnorm=1.0)
add_optimiser("SGD", clipvalue=0.25)
add_optimiser("Adam", amsgrad=True, beta_2=0.5)
add_optimiser("Nadam")
add_optimiser("Nadam", schedule_decay=4.0)


def add_initialiser(name, *arguments, **options):
    @row("initializers.%s %r %r" % (name, arguments, sorted(options.items())), closeness=0.04)
    def check(random):
        make = getattr(keras.initializers, name)
        shape = (200, 200) if name == "Identity" else (2, 100, 200)
        drawn = [K.get_value(K.variable(make(*arguments, **options)(shape))) for _ in range(2)]
        quantiles = numpy.percentile(drawn[0], [0.5, 25, 50, 75, 99.5])
        return [10 * quantiles, 10 * drawn[0].std(), (drawn[0] == drawn[1]).all()]


for name in "glorot_normal glorot_uniform he_normal he_uniform lecun_normal lecun_uniform".split():  # noqa: SIM905
    add_initialiser(name)
for name in ("Zeros", "Ones", "Orthogonal", "Identity"):
    add_initialiser(name)
add_initialiser("Constant", 3)
add_initialiser("VarianceScaling", 2.0, "fan_out", "uniform")
for name in ("RandomNormal", "TruncatedNormal"):
    add_initialiser(name, 1.0, 2.0)
    add_initialiser(name, seed=5)
add_initialiser("RandomUniform", 1.0, 3.0)


def add_limit(kind, name, *arguments, **options):
    @row("%ss.%s %r %r" % (kind, name, arguments, sorted(options.items())))
    def check(random):
        limit = getattr(getattr(keras, kind + "s"), name)(*arguments, **options)
        model = keras.Sequential(
            [layers.Conv1D(3, 2, input_shape=(4, 5), **{"kernel_" + kind: limit})]
        )
        fill(random, model)
        model.compile(keras.optimizers.SGD(RATE), "mse")
        before, loss = (
            model.get_weights()[0],
            model.train_on_batch(numbers(random, 2, 4, 5), numbers(random, 2, 3, 3)),
        )
        return [loss, (model.get_weights()[0] - before) / (RATE if kind == "regularizer" else 1)]


add_limit("constraint", "NonNeg")
for axis in (0, [0, 1], 2):
    add_limit("constraint", "MaxNorm", 0.5, axis=axis)
    add_limit("constraint", "UnitNorm", axis=axis)
    add_limit("constraint", "MinMaxNorm", 0.4, 0.6, 0.5, axis=axis)
for name in ("l1", "l2", "l1_l2", "L1L2"):
    add_limit("regularizer", name, 0.25)
