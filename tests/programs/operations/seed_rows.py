"""Seeds of operations that are used in several places, and the sampling of classes."""

import cntk
import numpy
from chance_rows import COUNT, require_moments, seed_of
from checks import require_close
from cntk import layers
from mend_rows import refusal
from rows import long_row, pick, row


def _drawn(network, x):
    batch = {x: numpy.ones((1, COUNT), "f")}
    return network.forward(batch, network.outputs, set(network.outputs))[1][network.output].reshape(
        3, -1
    )


@row("layers.Dropout", "dropout")
def used_in_several_places(random):
    x, options = cntk.input_variable(COUNT), pick(random, {}, {}, {"seed": seed_of(random)})
    layer = pick(
        random,
        lambda: layers.Dropout(0.5, **options),
        lambda: layers.Sequential([layers.Dropout(0.5, **options), cntk.abs]),
        lambda: cntk.Function(lambda y: cntk.dropout(y, 0.5, **options)),
        lambda: cntk.Function(lambda y: cntk.random.bernoulli_like(y, **options) * 2),
    )()
    first = layer(x)
    network = cntk.splice(first, layer(x + 0), first.clone("share", {x: x}))
    for _ in range(2):
        a, b, c = _drawn(network, x)
        if options:
            assert (a == b).all() and (a == c).all()
        for product in () if options else (a * b, a * c, b * c):
            require_moments(product, 1, 3**0.5)


@long_row("random_sample", "random_sample_inclusion_frequency")
def without_duplicates(random):
    weights, seed = random.permutation([0, 0, 1, 1, 2]).astype("f"), seed_of(random)
    drawn = cntk.times(cntk.random_sample(weights, 2, False, seed), numpy.eye(5, dtype="f"))
    counts = numpy.array([drawn.eval().sum(0) for _ in range(200)])
    assert counts.max() == 1 and not counts[:, weights == 0].any()
    assert abs(counts[:, weights == 2].mean() - 5 / 6.0) < 0.16
    for make in (cntk.random_sample, cntk.random_sample_inclusion_frequency):
        for given in (weights, weights + 1e-20):
            assert "4 classes cannot be drawn" in refusal(make(given, 4, False).eval)
        for given in (0 * weights, numpy.nan * weights):
            assert "add up to" in refusal(make(given, 2, True).eval)


@row("nce_loss")
def by_its_drawn_classes(random):
    """With the same seed, random_sample draws the same classes. The loss leaves a constant out."""
    noise, seed = random.randint(1, 9, 12).astype("f"), seed_of(random)
    count, may_repeat = int(random.randint(1, 6)), pick(random, False, True)
    noise[random.randint(12)] *= pick(random, 0, 1)
    chances, labels = noise / noise.sum(), random.choice(noise.nonzero()[0], 4)
    weights, biases, rows = (
        random.standard_normal(x).astype("f") for x in ((12, 3), (12, 1), (4, 3))
    )
    x, y = cntk.input_variable(3, needs_gradient=True), cntk.input_variable(12, is_sparse=True)
    given = cntk.parameter(init=weights), cntk.parameter(init=biases), x, y, cntk.constant(noise)
    loss = cntk.nce_loss(*given, num_samples=count, allow_duplicates=may_repeat, seed=seed)
    gradient, found = loss.grad(
        {x: rows, y: cntk.Value.one_hot(list(map(int, labels)), 12)}, [x], [loss.output]
    )

    sampling = chances, count, may_repeat, seed
    drawn = cntk.times(cntk.random_sample(*sampling), numpy.arange(12, dtype="f")[:, None])
    drawn = drawn.eval().ravel().astype(int)
    importances = (
        count * chances[drawn] / cntk.random_sample_inclusion_frequency(*sampling).eval()[drawn]
    )
    scores, priors = rows.dot(weights.T) + biases.T, numpy.log(count * chances + 1e-37)
    both, own = numpy.logaddexp(scores, priors), (numpy.arange(4), labels)
    right = (
        both[own] - scores[own] + both[:, drawn].dot(importances) - (count * chances).dot(priors)
    )
    require_close("the loss", found, right, 1e-5)
    shares = numpy.exp(scores - both)
    right = (shares[own] - 1)[:, None] * weights[labels] + (shares[:, drawn] * importances).dot(
        weights[drawn]
    )
    require_close("the gradient", gradient, right, 1e-5)
