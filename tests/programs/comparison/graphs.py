"""Puts a drawn operation into a graph, in one of the ways that users do, and runs that."""

import functools
import os
import threading

import numpy
from drawing import cntk, model_file, side_by_side

ANY_AXES = ("batch", "batch", "batch", "sequences", "recurrence", "none", "free", "inferred")
WAYS = ("directly", "directly", "by placeholders", "in a block", "under Function")
AFTERWARDS = ("nothing", "nothing", "cloned", "saved and loaded")


class Form:
    """How the graph is built. An operation draws this first, since its rows depend on it."""

    def __init__(self, draw, without=()):
        self.axes = draw.pick(*[each for each in ANY_AXES if each not in without])
        self.way = draw.pick(*[each for each in WAYS if each not in without])
        self.afterwards = draw.pick(*AFTERWARDS)
        self.other_use = draw.pick(None, None, "before", "after")
        if self.axes == "recurrence" and self.other_use and self.way == "in a block":
            self.other_use = "after"  # CNTK refuses nested blocks in a loop that is entered halfway
        self.has_time = self.axes in ("sequences", "recurrence")
        self.knows_shapes = self.way == "directly" and self.axes != "recurrence"
        self.lengths = [self._lengths(draw) for _ in range(2)]  # of each of two batches

    def _lengths(self, draw):
        if self.has_time:
            return [draw.integer(1, 4) for _ in range(draw.integer(1, 3))]
        return [1] * (1 if self.axes == "none" else draw.pick(1, 1, 2, 3, 4, 5, 7, 8, 11))


class Operation:
    def __init__(self, draw, form, in_cntk, shapes, weights=(), in_torch=None, **options):
        """The two functions take the inputs, and then the weights. PyTorch's get a batch axis.

        free:       the first input's axes that can be free. They grow for the second batch.
        numbers:    for each input, what draws an array of a given shape.
        fixed:      the inputs that get no gradient.
        closeness:  "exact" values, each "relative" to itself, or by default to the largest.
        looseness:  by how much more than usual rounding may move the results.
        """
        self.form, self.dtype, self.in_cntk, self.in_torch = form, draw.dtype, in_cntk, in_torch
        self.shapes, self.weights = [tuple(shape) for shape in shapes], list(weights)
        self.free = options.pop("free", ()) if form.axes == "free" else options.pop("free", ())[:0]
        self.fixed = options.pop("fixed", ())
        self.closeness = options.pop("closeness", None)
        self.looseness = options.pop("looseness", 1)
        sources = options.pop("numbers", [draw.normal] * len(shapes))
        assert not options
        self.other_share = 2.0 ** -int(numpy.log2(numpy.prod(shapes[0])) / 2)  # of a shared input
        self.batches = []
        for growth, lengths in enumerate(form.lengths[: 1 if form.axes == "none" else 2]):
            first = [n + 3 * growth * (axis in self.free) for axis, n in enumerate(shapes[0])]
            sizes = [tuple(first)] + self.shapes[1:]
            arrays = [source((sum(lengths),) + size) for source, size in zip(sources, sizes)]
            self.batches.append((lengths, arrays))
        draw.note(dtype=draw.dtype.name, shapes=self.shapes, **vars(form))

    @property
    def is_shared(self):
        return bool(self.form.other_use) and 0 not in self.fixed


def gradient_from_above(shape):
    """Eighths are exact in both types."""
    return numpy.random.RandomState(1).randint(-16, 17, shape) / 8


def _inputs(operation):
    form, made = operation.form, []
    for number, shape in enumerate(operation.shapes):
        is_fixed, name = number in operation.fixed, "x%d" % number
        if form.axes == "none":
            value = numpy.array(operation.batches[0][1][number][0])
            make = cntk.constant if is_fixed else functools.partial(cntk.parameter, shape)
            made.append(make(value, name=name))
            continue
        if number == 0:
            shape = [cntk.FreeDimension if i in operation.free else n for i, n in enumerate(shape)]
        make = cntk.sequence.input_variable if form.has_time else cntk.input_variable
        made.append(
            make(tuple(shape), operation.dtype.type, needs_gradient=not is_fixed, name=name)
        )
    return made


def _applied(operation, inputs, weights):
    way = operation.form.way
    if way == "directly":
        return operation.in_cntk(*inputs + weights)
    if way == "under Function":
        signatures = {
            1: lambda a: operation.in_cntk(a, *weights),
            2: lambda a, b: operation.in_cntk(a, b, *weights),
            3: lambda a, b, c: operation.in_cntk(a, b, c, *weights),
        }
        return cntk.Function(signatures[len(inputs)])(*inputs)
    holes = [cntk.placeholder() for _ in inputs]
    body = operation.in_cntk(*holes + weights)
    if way == "in a block":
        outer = [cntk.placeholder() for _ in inputs]
        body, holes = cntk.as_block(body, list(zip(holes, outer)), "Drawn"), outer
    return body.replace_placeholders(dict(zip(holes, inputs)))


def _graph(operation, inputs, weights):
    form, first = operation.form, inputs[0]

    def constant(value):
        return cntk.constant(value, dtype=operation.dtype.type)

    if form.axes == "inferred":
        first = cntk.reshape(first, operation.shapes[0][:-1] + (cntk.InferredDimension,))
    if form.axes == "recurrence":
        state = cntk.placeholder((), inputs[0].dynamic_axes)
        earlier = cntk.sequence.past_value(state, constant(0))
        # This adds exactly 0, so no rounding tips a comparison. The gradient still goes round.
        first = first + (earlier - cntk.stop_gradient(earlier))
    elif operation.is_shared:
        first = first * constant(
            1
        )  # an inner node's gradient is shared in other ways than a leaf's
    result = _applied(operation, [first] + inputs[1:], weights)
    if form.axes == "recurrence":
        result = result.replace_placeholders({state: cntk.reshape(cntk.reduce_mean(result), ())})
    if not operation.is_shared:
        return result
    other = cntk.reshape(cntk.reduce_sum(first), ()) * constant(operation.other_share)
    zero = other - cntk.stop_gradient(other)
    return result + zero if form.other_use == "after" else zero + result


def _as_fed(form, lengths, array):
    if form.axes == "none":
        return array[0]
    return numpy.split(array, numpy.cumsum(lengths)[:-1]) if form.has_time else array


def _as_batch(form, value, lengths):
    if form.has_time:
        return numpy.concatenate([steps[:length] for steps, length in zip(list(value), lengths)])
    return numpy.asarray(value)[None] if form.axes == "none" else numpy.asarray(value)


def _after(afterwards, model, seen):
    if afterwards == "cloned":
        return model.clone("clone")
    if afterwards == "nothing":
        return model
    name = "%d-%d.model" % (os.getpid(), threading.get_ident())
    model.save(name)
    seen["file"] = model_file(name)
    return cntk.load_model(name)


def run(operation):
    """Returns the values and the gradients for each batch."""
    form, seen = operation.form, {}
    inputs = _inputs(operation)
    weights = [cntk.parameter(w.shape, w, name="w%d" % n) for n, w in enumerate(operation.weights)]
    names = [each.name for each in inputs + weights]
    model = _after(form.afterwards, _graph(operation, inputs, weights), seen)
    leaves = {each.name: each for each in model.inputs if each.name in names}
    wanted = {name: each for name, each in leaves.items() if each.needs_gradient}
    output = model.output
    for batch, (lengths, arrays) in enumerate(operation.batches):
        fed = {leaves[name]: _as_fed(form, lengths, array) for name, array in zip(names, arrays)}
        roots = {output} if wanted else set()
        with side_by_side():
            state, values = model.forward({} if form.axes == "none" else fed, [output], roots)
        y = seen["y of batch %d" % batch] = _as_batch(form, values[output], lengths)
        if not roots:
            continue
        above = _as_fed(form, lengths, gradient_from_above(y.shape).astype(y.dtype))
        with side_by_side():
            gradients = model.backward(state, {output: above}, set(wanted.values()))
        for name, variable in wanted.items():
            value = gradients[variable]
            value = _as_batch(form, value, lengths) if name[0] == "x" else numpy.asarray(value)
            seen["d%s of batch %d" % (name, batch)] = value
    return seen
