"""Functions of each number, with broadcasting, and reductions."""

import numpy
from drawing import cntk, operation, torch
from graphs import Form, Operation

EXTREMES = [0, -0.0, 1e-30, -1e-30, 1e-8, 20, -20, 80, -80, -104, -200]
EXACT = ["relu", "abs", "square", "negate", "sqrt", "floor", "leaky_relu"]
ROUNDED = ["tanh", "sigmoid", "exp", "log", "elu", "sin", "reciprocal", "softsign"]
COMPARISONS = ["less", "less_equal", "equal", "not_equal", "greater", "greater_equal"]


def _any_shape(draw):
    is_huge = draw.happens(0.01)  # past the size that gets huge pages
    return draw.shape(draw.integer(1, 5), 400000 if is_huge else None)


def _with_extremes(draw, extremes):
    def numbers(shape):
        array = draw.normal(shape) * 3
        array.flat[draw.numbers.randint(array.size, size=len(extremes))] = extremes
        return array

    return numbers


def _broadcast(draw, shape):
    """A shape that numpy's rules stretch to the given one."""
    kept = shape[draw.pick(0, 0, draw.integer(0, len(shape))) :]
    return kept if draw.happens() else tuple(draw.pick(1, size) for size in kept)


@operation(5)
def one_argument(draw):
    name, form = draw.pick(*EXACT + ROUNDED), Form(draw)
    draw.note(name=name)
    numbers = _with_extremes(draw, EXTREMES) if form.axes != "recurrence" else draw.normal
    if name == "sqrt":  # its gradient at 0 has a case of its own
        numbers = lambda shape: abs(draw.normal(shape)) + 0.01  # noqa: E731
    options = {"closeness": "exact" if name in EXACT else "relative", "numbers": [numbers]}
    function, shapes = lambda x: getattr(cntk, name)(x), [_any_shape(draw)]
    return Operation(draw, form, function, shapes, free=(0,), **options)


@operation()
def numbers_that_are_not_finite(draw):
    name = draw.pick("relu", "tanh", "sigmoid", "exp", "abs", "square", "reduce_max", "reduce_sum")
    draw.note(name=name)
    if name == "relu":
        draw.differs("`relu` of minus infinity")
    form, shapes = Form(draw, without=["recurrence"]), [_any_shape(draw)]
    extremes = [numpy.inf, -numpy.inf] + [numpy.nan] * (name not in ("relu", "reduce_max"))
    options = {"numbers": [_with_extremes(draw, extremes)], "fixed": [0]}
    function = lambda x: getattr(cntk, name)(x)  # noqa: E731
    return Operation(draw, form, function, shapes, [], lambda x: torch.relu(x), **options)


@operation(5)
def two_arguments(draw):
    name = draw.pick(*["plus", "minus", "element_times"] * 4, "element_max", *COMPARISONS)
    form, shape, order = Form(draw), _any_shape(draw), draw.pick(1, -1)
    other, numbers = _broadcast(draw, shape), draw.pick(draw.normal, draw.whole)
    draw.note(name=name, other=other, order=order)

    def function(x, y):
        return getattr(cntk, name)(*[x, y][::order])

    if draw.happens():
        given = {"shapes": [shape], "weights": [numbers(other)], "numbers": [numbers]}
    else:
        given = {"shapes": [shape, other], "numbers": [numbers] * 2}
    return Operation(draw, form, function, closeness="exact", **given)


@operation(2)
def three_arguments(draw):
    name, form, shape = draw.pick("element_select", "clip"), Form(draw), _any_shape(draw)
    draw.note(name=name)
    shapes = [shape, _broadcast(draw, shape), _broadcast(draw, shape)]
    options = {"closeness": "exact", "numbers": [draw.whole, draw.normal, draw.normal]}
    options["fixed"] = [1, 2] if name == "clip" else [0]
    return Operation(draw, form, lambda a, b, c: getattr(cntk, name)(a, b, c), shapes, **options)


@operation(2)
def mended_gradients(draw):
    kinds = ["pow", "sqrt", "softplus"] + ["tan"] * (draw.release != "2.5.1")
    name, form, shape = draw.pick(*kinds), Form(draw), _any_shape(draw)
    draw.note(name=name)

    def small(size):
        return draw.numbers.uniform(0.3, 1.2, size).astype(draw.dtype)

    if name == "tan":
        draw.differs("The gradients of `tan`")
        functions = lambda x: cntk.tan(x), [shape], [], lambda x: x.tan()
    elif name == "pow":
        draw.differs("of `pow`,")
        exponent = small(_broadcast(draw, shape))
        functions = lambda x, w: cntk.sin(cntk.pow(x, w)), [shape], [exponent]
        functions += (lambda x, w: (x**w).sin(),)
    elif name == "softplus":
        if draw.dtype == "float64":
            draw.differs("`softplus` and `Stabilizer` in float64")
        functions = lambda x: cntk.softplus(x, 4), [shape], []
        functions += (lambda x: (4 * x).exp().log1p() / 4,)
    else:  # no gradient from above meets a root of 0
        draw.differs("The gradient of `LayerNormalization`")
        mask = draw.whole(shape, 0, 1)
        functions = lambda x: cntk.sqrt(x * cntk.constant(mask)) * cntk.constant(mask), [shape], []
        functions += (lambda x: x.sqrt() * torch.tensor(mask),)
    return Operation(draw, form, *functions, numbers=[small])


@operation(6)
def reduction(draw):
    names = ["sum"] * 3 + ["mean", "max", "min", "log_sum_exp", "sum_square", "l1"]
    name, form, shape = draw.pick(*names), Form(draw), _any_shape(draw)
    first = draw.integer(0, len(shape) - 1)
    axes = draw.pick(None, first, -1, [first, len(shape) - 1][: 1 + (first < len(shape) - 1)])
    draw.note(name=name, reduced=axes)
    numbers = [draw.pick(draw.normal, draw.whole)]
    function = lambda x: getattr(cntk, "reduce_" + name)(x, axes)  # noqa: E731
    return Operation(draw, form, function, [shape], free=(0,), numbers=numbers, looseness=3)


@operation()
def product(draw):
    form, shape = Form(draw), draw.shape(draw.integer(1, 3), 2100)
    axis, has_zeros = draw.integer(0, len(shape) - 1), draw.happens()
    if has_zeros:
        draw.differs("`reduce_prod` with a zero")

    def numbers(size):
        factors = 1 + draw.normal(size) / 50
        return factors * (draw.whole(size, 0, shape[axis]) > 0) if has_zeros else factors

    functions = lambda x: cntk.reduce_prod(x, axis), [shape], [], lambda x: x.prod(axis + 1, True)
    return Operation(draw, form, *functions, numbers=[numbers])


@operation(3)
def softmax(draw):
    name, form, shape = draw.pick("softmax", "log_softmax"), Form(draw), _any_shape(draw)
    axis, scale = draw.pick(None, None, -1, 0), draw.pick(1, 30)
    draw.note(name=name, axis=axis)
    options = {"numbers": [lambda size: draw.normal(size) * scale], "looseness": 10}
    return Operation(draw, form, lambda x: getattr(cntk, name)(x, axis), [shape], **options)


@operation(2)
def dropout(draw):
    rate, seed = draw.pick(0.1, 0.5, 0.9, 1 / 3), draw.integer(1, 1000)
    form, shapes = Form(draw, without=["recurrence"]), [_any_shape(draw)]
    return Operation(draw, form, lambda x: cntk.dropout(x, rate, seed), shapes, closeness="exact")


@operation()
def matrix_product(draw):
    rows, columns = draw.shape(2, 34000)
    form, weights = Form(draw), [draw.normal((rows, columns)) / 8, draw.normal((columns,))]
    return Operation(draw, form, lambda x, w, b: cntk.times(x, w) + b, [(rows,)], weights)
