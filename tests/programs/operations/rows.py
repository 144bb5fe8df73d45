"""What a row of the table is. The modules named *_rows.py fill the table, and run.py checks it.

A row's function draws one case from a numpy RandomState. A case has inputs, CNTK's function of
them, and the same in numpy. The reference sees one sample, or one sequence, or the whole batch.
"""

import importlib

import cntk
import numpy

TOPICS = ["elementwise", "shape", "reduction", "sequence", "layer", "loss", "learner", "chance"]
TOPICS += ["source", "mend", "schedule", "session", "continuation", "ranking", "users_code"]
TOPICS += ["file", "seed"]
ROWS = {}
COVERED = set()
SAMPLE, SEQUENCE, BATCH = "sample", "sequence", "batch"


class Input(object):
    """`draw` makes the values of any shape. An input with no gradient is a label or an index."""

    def __init__(self, shape, draw=None, has_gradient=True, can_be_sparse=False, is_sequence=None):
        self.shape, self.draw = tuple(shape), draw or normal
        self.has_gradient, self.can_be_sparse = has_gradient, can_be_sparse
        self.is_sequence = is_sequence  # for a reference of sequences: False for one value each


class Case(object):
    """The reference also gets each of the function's parameters, as a keyword of its name.

    gradient: True, False if there is none, or the function whose gradient CNTK is to give
    free: the first axis of each input may be a FreeDimension
    training: the values are those of a forward pass in training
    """

    free = training = False
    # The limits. Where one is False, CNTK refuses with an error.
    takes_sequences = takes_float64 = True
    is_summed = False  # it gives one number for the whole batch

    def __init__(self, inputs, build, reference, sees=SAMPLE, gradient=True, **traits):
        self.inputs = [each if isinstance(each, Input) else Input(each) for each in inputs]
        self.build, self.reference, self.sees = build, reference, sees
        self.gradient = gradient
        vars(self).update(traits)


def row(*names):
    """The names are the public ones that the row proves, as seen from cntk."""

    def register(draw_case):
        ROWS[names[0] + " " + draw_case.__name__] = draw_case
        COVERED.update(names)
        return draw_case

    return register


def long_row(*names):
    """It checks itself, and takes too long to be drawn again for each of the checks."""

    def register(check):
        check.is_long = True
        return row(*names)(check)

    return register


def load_all():
    for topic in TOPICS:
        importlib.import_module(topic + "_rows")


def public(name):
    found = cntk
    for part in name.split("."):
        found = getattr(found, part)
    return found


def normal(random, shape):
    return random.standard_normal(shape)


def between(low, high):
    return lambda random, shape: random.uniform(low, high, shape)


def whole(low, end):
    return lambda random, shape: random.randint(low, end, shape)


def one_hot(random, shape):
    return numpy.eye(shape[-1])[random.randint(0, shape[-1], shape[:-1])]


def mostly_zeros(random, shape):
    return random.standard_normal(shape) * (random.uniform(size=shape) < 0.5)


def any_shape(random, least=1, most=3, smallest=1):
    return tuple(int(size) for size in random.randint(smallest, 5, random.randint(least, most + 1)))


def pick(random, *choices):
    return choices[random.randint(len(choices))]


def any_axis(random, shape):
    return int(random.randint(-len(shape), len(shape)))


def sigmoid(x):
    return 1 / (1 + numpy.exp(-x))


def log_sum_exp(x, axis=None, keepdims=True):
    return numpy.log(numpy.exp(x).sum(axis, keepdims=keepdims))
