"""The losses and metrics of a classifier, with scores in every shape that a network leaves."""

import numpy
from drawing import cntk, operation, program
from graphs import Form, Operation

ROW = "along the last axis of a sample with several rows"


def _one_hot(draw, axis):
    def numbers(shape):
        marks = draw.numbers.rand(*shape)
        return (marks == marks.max(axis, keepdims=True)).astype(draw.dtype)

    return numbers


@operation(6)
def classifier(draw):
    form, classes = Form(draw, without=["free"]), draw.pick(2, 3, 10, 17, 1000)
    rows = draw.shape(draw.pick(0, 0, 1, 1, 2), 30)
    is_pooled = draw.happens(0.25)  # as global pooling leaves them
    shape = (classes, 1, 1)[: draw.pick(2, 3)] if is_pooled else rows + (classes,)
    labels = draw.pick(shape, shape, (classes,))  # one label can serve all the rows
    kind, axis = draw.pick("loss", "loss", "error", "top"), draw.pick(-1, -1, -1, 0)
    if kind == "top":
        form, axis = Form(draw, without=["free", "recurrence", "none"]), -1
    elif labels != shape:
        axis = -1
    draw.note(kind=kind, axis=axis)
    if kind != "top" and axis == -1 and is_pooled:
        draw.is_refused("Scores whose last axis has one number", "axis=")
    elif kind != "top" and axis == -1 and numpy.prod(rows if kind == "error" else labels[:-1]) > 1:
        draw.differs(ROW)

    def in_cntk(z, y):
        if kind == "loss":
            return cntk.cross_entropy_with_softmax(z, y, axis)
        return cntk.classification_error(z, y, axis, topN=2 if kind == "top" else 1)

    def in_torch(z, y):
        y = y.reshape(y.shape[:1] + (1,) * (z.ndim - y.ndim) + y.shape[1:])
        if kind == "loss":
            return z.logsumexp(-1, True) - (z * y).sum(-1, True)
        return (z.argmax(-1) != y.argmax(-1)).flatten(1).double().mean(1)

    numbers = [
        draw.normal,
        _one_hot(draw, 1 if is_pooled or (axis == 0 and labels == shape) else -1),
    ]
    options = {"numbers": numbers, "fixed": [1] if kind == "loss" else [0, 1], "looseness": 3}
    if kind != "loss" and form.axes == "recurrence":
        form.axes = "sequences"
    return Operation(draw, form, in_cntk, [shape, labels], [], in_torch, **options)


@program(4)
def sparse_labels(draw):
    rows, classes = draw.pick((), (3,)), draw.pick(4, 1000)
    scores = draw.numbers.randn(2, *rows, classes).astype("float32")
    words = draw.numbers.randint(classes, size=(2,) + rows)
    z = cntk.input_variable(rows + (classes,))
    y = cntk.input_variable(rows + (classes,), is_sparse=True)
    data = {z: scores, y: cntk.Value.one_hot(words.reshape(2, -1).tolist(), rows + (classes,))}
    if rows:
        marked = (scores * numpy.eye(classes)[words]).sum(-1, keepdims=True)
        loss = numpy.log(numpy.exp(scores).sum(-1, keepdims=True)) - marked
        error = (scores.argmax(-1) != words)[..., None] * 1.0
        draw.differs(ROW, loss=loss, error=error, late_loss=loss, late_error=error)
    seen = {}
    for name, function in [
        ("loss", cntk.cross_entropy_with_softmax),
        ("error", cntk.classification_error),
    ]:
        late = cntk.Function(lambda a, b: function(a, b))(z, y)  # noqa: B023
        seen[name], seen["late_" + name] = function(z, y).eval(data), late.eval(data)
    return seen
