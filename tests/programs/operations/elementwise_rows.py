"""Functions of each number by itself."""

import cntk
import numpy
from numpy import exp, where
from rows import Case, Input, any_shape, between, normal, public, row, sigmoid, whole

POSITIVE, INSIDE_ONE, TRUTHS = between(0.2, 3), between(-0.9, 0.9), whole(0, 2)
SELU = 1.0507009873554805, 1.6732632423543772
# The name, the formula, and where its arguments lie.
SMOOTH = [
    ("abs", numpy.abs, [normal]),
    ("acos", numpy.arccos, [INSIDE_ONE]),
    ("alias", lambda x: x, [normal]),
    ("asin", numpy.arcsin, [INSIDE_ONE]),
    ("asinh", numpy.arcsinh, [normal]),
    ("atan", numpy.arctan, [normal]),
    ("atanh", numpy.arctanh, [INSIDE_ONE]),
    ("cos", numpy.cos, [normal]),
    ("cosh", numpy.cosh, [normal]),
    ("elu", lambda x: where(x > 0, x, exp(x) - 1), [normal]),
    ("exp", exp, [normal]),
    ("leaky_relu", lambda x: where(x > 0, x, 0.01 * x), [normal]),
    ("log", numpy.log, [POSITIVE]),
    ("negate", numpy.negative, [normal]),
    ("reciprocal", lambda x: 1 / x, [POSITIVE]),
    ("relu", lambda x: where(x > 0, x, 0), [normal]),
    ("selu", lambda x: SELU[0] * where(x > 0, x, SELU[1] * (exp(x) - 1)), [normal]),
    ("sigmoid", sigmoid, [normal]),
    ("sin", numpy.sin, [normal]),
    ("sinh", numpy.sinh, [normal]),
    ("softplus", lambda x: numpy.log1p(exp(x)), [normal]),
    ("softsign", lambda x: x / (1 + abs(x)), [normal]),
    ("sqrt", numpy.sqrt, [POSITIVE]),
    ("square", numpy.square, [normal]),
    ("tan", numpy.tan, [INSIDE_ONE]),
    ("tanh", numpy.tanh, [normal]),
    ("plus", numpy.add, [normal] * 2),
    ("minus", numpy.subtract, [normal] * 2),
    ("element_times", numpy.multiply, [normal] * 2),
    ("element_divide", numpy.divide, [normal, POSITIVE]),
    ("element_max", numpy.maximum, [normal] * 2),
    ("element_min", numpy.minimum, [normal] * 2),
    ("log_add_exp", numpy.logaddexp, [normal] * 2),
    ("pow", numpy.power, [POSITIVE, normal]),
    ("param_relu", lambda alpha, x: where(x > 0, x, alpha * x), [normal] * 2),
    ("sum", lambda x, y, z: x + y + z, [normal] * 3),
    ("mean", lambda x, y, z: (x + y + z) / 3, [normal] * 3),
    ("clip", numpy.clip, [normal, between(-1, 0), between(0.1, 1)]),
    ("element_select", where, [TRUTHS, normal, normal]),
]
STEPPED = [
    ("ceil", numpy.ceil, [normal]),
    ("floor", numpy.floor, [normal]),
    (
        "round",
        lambda x: numpy.floor(x + 0.5),
        [lambda random, shape: random.randint(-9, 9, shape) / 4.0],
    ),
    ("ones_like", numpy.ones_like, [normal]),
    ("zeros_like", numpy.zeros_like, [normal]),
    ("stop_gradient", lambda x: x, [normal]),
    ("element_not", numpy.logical_not, [TRUTHS]),
    ("element_and", numpy.logical_and, [TRUTHS] * 2),
    ("element_or", numpy.logical_or, [TRUTHS] * 2),
    ("element_xor", numpy.logical_xor, [TRUTHS] * 2),
] + [
    (name, getattr(numpy, name), [whole(-1, 2)] * 2)
    for name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
]


def broadcasting(random, count):
    """Gives shapes that go together. Each keeps the first axis, so that it can be free."""
    shape = any_shape(random)
    shapes = [
        shape[:1] + tuple(size if random.rand() < 0.7 else 1 for size in shape[1:])
        for _ in range(count)
    ]
    return shapes[:-1] + [shape]


def add_row(name, formula, draws, is_smooth):
    @row(name)
    def broadcast(random):
        shapes = broadcasting(random, len(draws))
        # The bounds of clip are settings, and have no gradient.
        learns = [draw is not TRUTHS and (name != "clip" or draw is normal) for draw in draws]
        inputs = [Input(*each) for each in zip(shapes, draws, learns)]
        gradient = is_smooth or (lambda *values: 0 * formula(*values))
        return Case(inputs, public(name), formula, gradient=gradient, free=True)

    if not is_smooth or len(draws) < 2 or name == "clip":
        return

    @row(name)
    def with_a_parameter(random):
        """Its gradient is a sum over the batch, which must leave out the gaps of sequences."""
        # CNTK refuses a sum over three separate stretches of axes, which a third axis can cause.
        shapes = [shape[:2] for shape in broadcasting(random, len(draws))]
        place = random.randint(draws[0] is TRUTHS, len(draws))
        shift = 3 * (draws[place] is POSITIVE)

        def among(inputs, weights):
            return inputs[:place] + (weights + shift,) + inputs[place:]

        def build(*inputs):
            return public(name)(
                *among(inputs, cntk.parameter(shapes[place], dtype=inputs[0].dtype, name="p"))
            )

        inputs = [
            Input(shapes[n], draws[n], draws[n] is not TRUTHS)
            for n in range(len(draws))
            if n != place
        ]
        return Case(inputs, build, lambda *inputs, **weights: formula(*among(inputs, weights["p"])))


for table in (SMOOTH, STEPPED):
    for entry in table:
        add_row(*entry, is_smooth=table is SMOOTH)


@row("plus", "parameter", "constant", "input_variable")
def with_a_parameter_of_lower_rank(random):
    shape = any_shape(random)
    own = shape[random.randint(len(shape) + 1) :]

    def build(x):
        return (x + cntk.parameter(own, dtype=x.dtype, name="p")) * cntk.constant(2, dtype=x.dtype)

    return Case([shape], build, lambda x, p: (x + p) * 2)


@row("hard_sigmoid")
def with_settings(random):
    return Case(
        [any_shape(random)],
        lambda x: cntk.hard_sigmoid(x, 0.5, 0.25),
        lambda x: numpy.clip(0.5 * x + 0.25, 0, 1),
    )


@row("elu")
def with_alpha(random):
    return Case(
        [any_shape(random)],
        lambda x: cntk.elu(x, 0.5),
        lambda x: where(x > 0, x, 0.5 * (exp(x) - 1)),
    )


@row("softplus")
def with_steepness(random):
    return Case(
        [any_shape(random)], lambda x: cntk.softplus(x, 4), lambda x: numpy.log1p(exp(4 * x)) / 4
    )


@row("pow")
def of_a_negative_base(random):
    shape = any_shape(random)
    return Case(
        [Input(shape, between(-2, -0.3)), Input(shape, whole(-2, 4), False)], cntk.pow, numpy.power
    )


@row("straight_through_impl")
def passes_the_gradient_near_zero(random):
    build = cntk.straight_through_impl
    return Case(
        [any_shape(random)],
        build,
        lambda x: where(x > 0, 1, -1),
        gradient=lambda x: numpy.clip(x, -1, 1),
    )


@row("cast")
def there_and_back(random):
    def build(x):
        return cntk.cast(cntk.square(cntk.cast(x, numpy.float64)), x.dtype)

    return Case([any_shape(random)], build, numpy.square)


@row("image_scaler")
def by_channel(random):
    biases = numpy.array([1, 2, 4])
    return Case(
        [(3, 2, 4)],
        lambda x: cntk.image_scaler(x, 0.5, biases.tolist()),
        lambda x: 0.5 * x + biases[:, None, None],
    )


@row("per_dim_mean_variance_normalize")
def with_constants(random):
    mean, factor = numpy.array([[0.5, 1, -2], [2, 0.25, 4]])

    def build(x):
        return cntk.per_dim_mean_variance_normalize(
            x, *[cntk.constant(each, dtype=x.dtype) for each in (mean, factor)]
        )

    return Case([(3,)], build, lambda x: (x - mean) * factor)


@row("as_block", "as_composite", "combine", "placeholder")
def wrapped(random):
    def build(x):
        inner = cntk.placeholder()
        block = cntk.as_block(cntk.sin(inner), [(inner, x)], "Own")
        return cntk.as_composite(cntk.combine([block]).root_function)

    return Case([any_shape(random)], build, numpy.sin)
