"""Losses and metrics."""

import cntk
import numpy
from numpy import log
from rows import (
    BATCH,
    SEQUENCE,
    Case,
    Input,
    any_axis,
    any_shape,
    between,
    log_sum_exp,
    normal,
    one_hot,
    pick,
    row,
    whole,
)

CHANCES = between(0.1, 0.9)


def labels(shape, can_be_sparse=False):
    return Input(shape, one_hot, False, can_be_sparse)


@row("cross_entropy_with_softmax")
def of_a_vector(random):
    shape = (pick(random, 2, 5, 40),)
    return Case(
        [shape, labels(shape, True)],
        cntk.cross_entropy_with_softmax,
        lambda x, y: log_sum_exp(x) - x.dot(y),
    )


@row("cross_entropy_with_softmax")
def along_an_axis(random):
    shape = any_shape(random, 2, 3, 2)
    axis = any_axis(random, shape)

    def reference(x, y):
        return log_sum_exp(x, axis) - (x * y).sum(axis, keepdims=True)

    return Case([shape, shape], lambda x, y: cntk.cross_entropy_with_softmax(x, y, axis), reference)


@row("squared_error")
def summed(random):
    return Case(
        [any_shape(random)] * 2, cntk.squared_error, lambda x, y: ((x - y) ** 2).sum(), free=True
    )


def surprise(x, y, margin=0):
    return -y * log(x + margin) - (1 - y) * log(1 - x + margin)


@row("binary_cross_entropy")
def of_chances(random):
    shape = any_shape(random)
    inputs = [Input(shape, CHANCES), Input(shape, whole(0, 2), False)]
    return Case(inputs, cntk.binary_cross_entropy, lambda x, y: surprise(x, y, 1e-6))


@row("weighted_binary_cross_entropy")
def of_weighted_chances(random):
    inputs = [Input((1,), CHANCES), Input((1,), whole(0, 2), False), Input((1,), CHANCES, False)]

    def reference(x, y, weight):  # the weights are scaled to a mean of 1
        return (weight * surprise(x, y)).sum() / weight.mean()

    def unscaled(x, y, weight):  # CNTK trains on this, and users' learning rates are tuned to it
        return (weight * surprise(x, y)).sum()

    return Case(
        inputs,
        cntk.weighted_binary_cross_entropy,
        reference,
        BATCH,
        unscaled,
        takes_sequences=False,
    )


def cosine(x, y):
    return (x * y).sum(-1) / ((x * x).sum(-1) * (y * y).sum(-1)) ** 0.5


@row("cosine_distance")
def of_vectors(random):
    return Case([(5,), (5,)], cntk.cosine_distance, cosine)


@row("cosine_distance_with_negative_samples")
def against_other_rows(random):
    def reference(x, y):
        return numpy.array([cosine(x, numpy.roll(y, -shift, 0)) for shift in range(3)]).T

    return Case(
        [(4,), (4,)],
        lambda x, y: cntk.cosine_distance_with_negative_samples(x, y, 1, 2),
        reference,
        BATCH,
        takes_sequences=False,
    )  # the other rows are then those that CNTK has packed beside it


@row("fmeasure")
def of_masks(random):
    def reference(x, y):
        precision, recall = (
            (x * y).sum((1, 2), keepdims=True) / z.sum((1, 2), keepdims=True) for z in (x, y)
        )
        return 1 - 2 * precision * recall / (precision + recall)

    return Case([Input((2, 3, 3), CHANCES)] * 2, cntk.fmeasure, reference)


@row("classification_error")
def among_the_best(random):
    best = pick(random, 1, 1, 2)

    def reference(x, y):
        return (x > x.dot(y)).sum() >= best

    return Case(
        [(5,), labels((5,), best == 1)],
        lambda x, y: cntk.classification_error(x, y, topN=best),
        reference,
        gradient=False,
        is_summed=best > 1,
    )


@row("classification_error")
def of_several_rows(random):
    def reference(x, y):
        return (x.argmax(1) != y.argmax(1)).mean()

    return Case([(3, 4), labels((3, 4))], cntk.classification_error, reference, gradient=False)


@row("edit_distance_error")
def between_two_sequences(random):
    def distance(x, y):
        costs = list(range(len(y) + 1))
        for i, a in enumerate(x, 1):
            before, costs = costs, [i]
            for j, b in enumerate(y):
                costs.append(min(before[j] + (a != b), before[j + 1] + 1, costs[j] + 1))
        return costs[-1]

    return Case(
        [labels((3,))] * 2,
        cntk.edit_distance_error,
        lambda x, y: distance(x.argmax(1), y.argmax(1)),
        SEQUENCE,
        False,
        is_summed=True,
    )


@row("forward_backward", "labels_to_graph")
def the_ctc_loss(random):
    """CNTK marks each label's first frame with a 2. The last class is the blank."""

    def marked(random, shape):
        frames = numpy.eye(3)[[0] * (shape[0] // 2) + [1] * (shape[0] - shape[0] // 2)]
        frames[[0, shape[0] // 2]] *= 2
        return frames

    def reference(scores, _):
        chances, states = numpy.exp(scores - log_sum_exp(scores, 1)), [2, 0, 2, 1, 2]
        reached = numpy.array([1.0, 0, 0, 0, 0])
        for frame in chances:
            skipping = numpy.array([0, 0, 0, reached[1], 0])
            reached = (reached + numpy.append(0, reached[:-1]) + skipping) * frame[states]
        return -log(reached[-2:].sum())

    def build(scores, frames):
        return cntk.forward_backward(cntk.labels_to_graph(frames), scores, 2)

    return Case([(3,), Input((3,), marked, False)], build, reference, SEQUENCE, is_summed=True)


@row("lambda_rank", "ndcg_at_1")
def of_one_query(random):
    is_first_only = random.rand() < 0.5

    def falling(random, shape):
        return -numpy.sort(-random.uniform(1, 9, shape), 0)

    def reference(scores, gains, _):
        discounts = (
            1
            / log(numpy.arange(len(gains)) + 2)
            * (numpy.arange(len(gains)) < (1 if is_first_only else 99))
        )
        share = discounts.dot(gains[numpy.argsort(-scores[:, 0]), 0]) / discounts.dot(gains[:, 0])
        return 100 * len(gains) * (share if is_first_only else 1 - share)

    inputs = [Input((1,), normal), Input((1,), falling, False), Input((1,), whole(7, 8), False)]
    return Case(
        inputs,
        cntk.ndcg_at_1 if is_first_only else cntk.lambda_rank,
        reference,
        BATCH,
        False,
        takes_sequences=False,
    )
