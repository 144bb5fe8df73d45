"""Sequences that go on in a later call, and the losses and layers that see whole sequences."""

import numpy
from drawing import cntk, side_by_side, training


def _sequences(draw, lengths, *shape):
    return [draw.normal((length,) + shape).astype("f") for length in lengths]


def _with_drawn_weights(draw, model):
    for parameter in model.parameters:
        parameter.value = draw.normal(parameter.shape).astype("f") / 8
    return model


@training()
def continued(draw):
    """The wheel vouches for the whole sequences."""
    x, count = cntk.sequence.input_variable(draw.pick(3, 40)), draw.pick(1, 5, 33)
    cell, is_even = cntk.layers.LSTM(draw.pick(7, 65)), draw.happens()
    model = _with_drawn_weights(
        draw, cntk.layers.Recurrence(cell)(x) + cntk.sequence.future_value(x[0]) * 0
    )
    starts = _sequences(
        draw, [4 if is_even else draw.integer(1, 6) for _ in range(count)], *x.shape
    )
    ends = _sequences(draw, [draw.integer(1, 6) for _ in range(count)], *x.shape)
    whole = model.eval({x: list(map(numpy.concatenate, zip(starts, ends)))})
    if not is_even:
        right = [steps[len(start) :] for steps, start in zip(whole, starts)]
        draw.differs("A sequence that is continued", ends=right)
        if draw.is_wheel:
            return {"whole": list(whole)}
    with side_by_side():
        model.eval(({x: starts}, [True] * count))
        return {"whole": list(whole), "ends": list(model.eval(({x: ends}, [False] * count)))}


@training()
def sequential_convolution(draw):
    """The wheel vouches for one sequence at a time."""
    if draw.release == "2.5.1":
        return {}
    x, stride = (
        cntk.sequence.input_variable(draw.pick(2, 33), needs_gradient=True),
        draw.integer(1, 5),
    )
    is_padded = draw.happens(0.7) and draw.release == "2.7"  # 2.6 pads wrongly in any case
    layer = cntk.layers.SequentialConvolution(
        (3,), draw.pick(1, 17), pad=is_padded, strides=(stride,)
    )
    model = cntk.square(_with_drawn_weights(draw, layer(x)))
    batch = _sequences(draw, [draw.integer(3, 70) for _ in range(draw.pick(1, 6))], *x.shape)

    def run(sequences):
        gradients, values = model.grad({x: sequences}, [x], [model.output])
        return [[a, b] for a, b in zip(values, gradients)]

    alone = [run([each])[0] for each in batch]
    if is_padded and stride > 2:
        draw.differs("A padded `SequentialConvolution`", together=alone)
    return {"alone": alone, "together": run(batch)}


@training()
def summed_losses(draw):
    classes, lengths = draw.pick(3, 65), [draw.integer(4, 60) for _ in range(draw.pick(1, 9))]
    x, y = (
        cntk.sequence.input_variable(classes, needs_gradient=True),
        cntk.sequence.input_variable(classes),
    )
    frames = [numpy.eye(classes, dtype="f")[numpy.arange(n) // 3 % 2] for n in lengths]
    for each in frames:
        each[::3] *= 2
    loss = cntk.forward_backward(cntk.labels_to_graph(y), x + 0, classes - 1, draw.pick(-1, 2))
    gradients, value = loss.grad(
        {x: _sequences(draw, lengths, classes), y: frames}, [x], [loss.output]
    )
    # Rounding adds up along a sequence's logarithms.
    seen = {"ctc": [value, [each / 64 for each in gradients]]}

    # The wheel is right for documents that are sorted by their gains, with no ties above 0.
    gains = numpy.concatenate([numpy.arange(n, 0, -1).clip(2) - 2 for n in lengths])
    columns = [draw.normal(gains.shape), gains, numpy.repeat(range(len(lengths)), lengths)]
    inputs = (
        cntk.input_variable(1, needs_gradient=True),
        cntk.input_variable(1),
        cntk.input_variable(1),
    )

    def ranked(order):
        batch = {z: column[order, None].astype("f") for z, column in zip(inputs, columns)}
        loss = cntk.lambda_rank(inputs[0] + 0, *inputs[1:])
        gradient, value = loss.grad(batch, [inputs[0]], [loss.output])
        return [value, gradient[order], cntk.ndcg_at_1(*inputs).eval(batch)]

    seen["sorted"] = ranked(numpy.arange(len(gains)))
    draw.differs("`lambda_rank` and `ndcg_at_1`", reversed=seen["sorted"])
    return seen if draw.is_wheel else dict(seen, reversed=ranked(numpy.arange(len(gains))[::-1]))


@training()
def users_function(draw):
    class Square(cntk.ops.functions.UserFunction):
        def __init__(self, operand, name="square"):
            super().__init__([operand], name=name)

        def infer_outputs(self):
            operand = self.inputs[0]
            return [cntk.output_variable(operand.shape, operand.dtype, operand.dynamic_axes)]

        def forward(self, values, device=None, outputs_to_retain=None):
            return [numpy.array(each) for each in values], [each * each for each in values]

        def backward(self, values, above):
            return [2 * a * b for a, b in zip(values, above)]

    x = cntk.sequence.input_variable(draw.pick(1, 257), needs_gradient=True)
    batch = [
        each / 4 for each in _sequences(draw, [draw.integer(1, 9) for _ in range(3)], *x.shape)
    ]
    goes_backwards = draw.happens()

    def run(square, loops):
        loop = cntk.layers.Recurrence(lambda state, step: square(state / 8 + step), goes_backwards)
        model = loop(x) if loops else square(x + 0)
        return list(map(list, model.grad({x: batch}, [x], [model.output])))

    def own(operand):
        return cntk.user_function(Square(operand))

    seen = {"outside": run(own, False), "built in": run(cntk.square, True)}
    if draw.release == "2.5.1" or draw.is_wheel:
        return seen
    draw.differs("The gradient of a `UserFunction`", inside=seen["built in"])
    return dict(seen, inside=run(own, True))


@training()
def random_numbers(draw):
    """Operations that are used once, or that have the user's seed, draw what they did."""
    cntk.cntk_py.reset_random_seed(draw.integer(1, 99))
    x, shape = cntk.input_variable(draw.pick(5, 1025)), (draw.pick(4, 701),)
    weights, seeded = cntk.parameter(x.shape, 1), cntk.layers.Dropout(0.5, seed=1000)
    parts = [cntk.layers.Dropout(0.25)(x), seeded(x), seeded(x * weights)]
    for name in ("uniform", "normal", "gumbel", "bernoulli"):
        parts += [
            getattr(cntk.random, name)(shape, numpy.float32),
            getattr(cntk.random, name + "_like")(x),
        ]
    sampling = numpy.arange(40, dtype="f"), 7, draw.happens()
    parts += [cntk.times(cntk.random_sample(*sampling), numpy.eye(40, dtype="f"))]
    parts += [cntk.random_sample_inclusion_frequency(*sampling)]
    model = cntk.combine(parts)
    trainer = cntk.Trainer(model, (cntk.reduce_sum(parts[2]), None), cntk.sgd([weights], 0.125))
    batch = {x: numpy.ones((3,) + x.shape, "f")}
    steps = [trainer.train_minibatch(batch, model.outputs)[1] for _ in range(3)]
    return {"drawn": [[step[each] for each in model.outputs] for step in steps]}
