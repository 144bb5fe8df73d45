"""lambda_rank and ndcg_at_1 beside the paper's formulas, in any order and with ties."""

import cntk
import numpy
from checks import require_close
from rows import pick, row


def by_the_paper(gains, scores):
    """Gives one query's NDCG, its NDCG at 1, and its lambdas. A tie goes against the model."""
    order = numpy.lexsort((gains, -scores))
    discounts = 1 / numpy.log(2.0 + numpy.argsort(order))
    best = (numpy.sort(gains)[::-1] / numpy.log(2.0 + numpy.arange(len(gains)))).sum()
    if not best:
        return 0, 0, 0 * scores
    changes = numpy.maximum(gains[:, None] - gains, 0) * abs(discounts[:, None] - discounts) / best
    pulls = changes / (1 + numpy.exp(scores[:, None] - scores))
    return gains.dot(discounts) / best, gains[order[0]] / gains.max(), pulls.sum(0) - pulls.sum(1)


@row("lambda_rank", "ndcg_at_1")
def of_several_queries(random):
    dtype, as_sequences = pick(random, numpy.float32, numpy.float64), pick(random, False, True)
    sizes, first_group = random.randint(1, 30, random.randint(1, 5)), pick(random, -1, 0, 7)
    gains = [random.randint(pick(random, 1, 2, 5), size=n).astype(dtype) for n in sizes]
    scores = [(random.randint(-9, 9, n) / 4.0).astype(dtype) for n in sizes]
    groups = [numpy.full(n, first_group + at, dtype) for at, n in enumerate(sizes)]
    make = cntk.sequence.input_variable if as_sequences else cntk.input_variable
    inputs = make(1, dtype, needs_gradient=True), make(1, dtype), make(1, dtype)
    batch = {
        variable: [x[:, None] for x in values]
        if as_sequences
        else numpy.concatenate(values)[:, None]
        for variable, values in zip(inputs, (scores, gains, groups))
    }
    whole, first, lambdas = zip(*map(by_the_paper, gains, scores))
    loss, percent = cntk.lambda_rank(inputs[0] + 0, *inputs[1:]), 100 * sizes.sum()
    require_close("the loss", loss.eval(batch), percent * (1 - numpy.mean(whole)), 1e-5)
    require_close(
        "the metric", cntk.ndcg_at_1(*inputs).eval(batch), percent * numpy.mean(first), 1e-5
    )
    found = (loss * cntk.constant(3, dtype=dtype)).grad(batch, [inputs[0]])
    require_close(
        "the gradient", numpy.concatenate(list(found)), 3 * numpy.concatenate(lambdas), 1e-5
    )
