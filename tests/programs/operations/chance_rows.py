"""What draws random numbers is held to its distribution, within six standard errors."""

import cntk
import numpy
from checks import require_close
from rows import pick, public, row

COUNT = 4000


def require_moments(numbers, mean, deviation):
    assert abs(numbers.mean() - mean) < 6 * deviation / COUNT**0.5, numbers.mean()
    assert abs(numbers.std() / deviation - 1) < 7 / COUNT**0.5, numbers.std()


def seed_of(random):
    return int(random.randint(1, 10**6))


def add_row(name, settings, mean, deviation):
    @row("random." + name, "random.%s_like" % name)
    def moments(random):
        dtype, options = (
            pick(random, numpy.float32, numpy.float64),
            dict(settings, seed=seed_of(random)),
        )
        require_moments(
            public("random." + name)((COUNT,), dtype, **options).eval(), mean, deviation
        )
        x = cntk.input_variable(COUNT // 2, dtype)
        like = public("random.%s_like" % name)(x, **options)
        require_moments(like.eval({x: numpy.zeros((2, COUNT // 2), dtype)}), mean, deviation)


add_row("uniform", {"low": 1, "high": 3}, 2, 3**-0.5)
add_row("normal", {"mean": 1, "scale": 2}, 1, 2)
add_row("gumbel", {"loc": 1, "scale": 2}, 1 + 2 * 0.5772157, 2 * numpy.pi / 6**0.5)
add_row("bernoulli", {"mean": 0.25}, 0.25, 0.1875**0.5)


@row("dropout", "layers.Dropout")
def only_in_training(random):
    x, ones = cntk.input_variable(COUNT // 2, needs_gradient=True), numpy.ones((2, COUNT // 2), "f")
    seed = seed_of(random)
    y = pick(random, cntk.dropout(x, 0.25, seed), cntk.layers.Dropout(keep_prob=0.75, seed=seed)(x))
    state, values = y.forward({x: ones}, y.outputs, set(y.outputs))
    require_moments(values[y.output], 1, 3**-0.5)
    require_close(
        "the gradient", y.backward(state, {y.output: ones}, {x})[x], values[y.output], 1e-6
    )
    require_close("an evaluation", y.eval({x: ones}), ones, 0)


@row("random_sample", "random_sample_inclusion_frequency")
def by_weight(random):
    weights, seed = numpy.array([1, 3], "f"), seed_of(random)
    drawn = cntk.times(cntk.random_sample(weights, COUNT, True, seed), numpy.array([[0], [1]], "f"))
    require_moments(drawn.eval(), 0.75, 0.1875**0.5)
    expected = cntk.random_sample_inclusion_frequency(weights, COUNT, True, seed).eval()
    require_close("the expected counts", expected, weights / 4 * COUNT, 1e-6)
