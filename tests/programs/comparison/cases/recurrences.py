"""Recurrences, which ours runs from a plan: cells of each make, on long and ragged batches."""

import numpy
from drawing import cntk, side_by_side, training


def _weights(*shape):
    return cntk.parameter(shape, 0)


def _with_kinks(width):
    """Gates as Keras makes them. It is narrow, since a rounding near a kink tips a gradient."""

    def step(h, x):
        both = cntk.times(cntk.splice(h, x), _weights(width + x.shape[0], 2 * width))
        gate = cntk.clip(0.2 * both[:width] + 0.5, 0, 1)
        fresh = cntk.element_select(cntk.greater(both[width:], 0), both[width:], -gate)
        return (1 - gate) * h + gate * cntk.tanh(cntk.relu(fresh) - cntk.exp(-gate))

    return step


def _with_nodes_of_no_plan(width):
    def step(h, x):
        mixed = cntk.times(h, _weights(width, width)) + cntk.times(x, _weights(x.shape[0], width))
        centred = cntk.tanh(mixed) - cntk.reduce_mean(mixed)
        return cntk.softmax(centred) + cntk.sin(cntk.reshape(centred, (width,))) * 0.5

    return step


def _with_rows(width):
    """Its state has three rows, which are sliced, strided, repeated and multiplied together."""

    def step(h, x):
        grown = cntk.times(h, _weights(width, 2 * width))
        strided = cntk.slice(grown, 1, 0, 2 * width, 2) * _weights(3, 1)
        fresh = cntk.times(x, _weights(x.shape[0], width))
        return cntk.tanh(strided + grown[1][:, width:] + fresh + grown[:, :1])

    return step


def _with_tied_weights(width):
    def step(h, x):
        tied = _weights(width, width)
        inner = cntk.sigmoid(cntk.times(h, tied) + cntk.times(x, _weights(x.shape[0], width)))
        return cntk.times_transpose(inner * inner, tied) + cntk.stop_gradient(h) * 0.25

    return step


def _by_hand(draw, x, width):
    make = draw.pick(_with_kinks, _with_nodes_of_no_plan, _with_rows, _with_tied_weights)
    width = min(width, 5) if make is _with_kinks else width
    shape = (3, width) if make is _with_rows else (width,)
    state, distance = cntk.placeholder(shape, x.dynamic_axes), draw.pick(1, 1, 2, 5)
    delay = draw.pick(cntk.sequence.past_value, cntk.sequence.future_value)
    earlier = delay(state, draw.pick(0.5, _weights(*shape)), distance)
    result = make(width)(earlier, x)
    result.replace_placeholders({state: result.output})
    draw.note(cell=make.__name__, distance=distance)
    return [result, earlier]


def _from_layers(draw, x, width):
    layers, goes_backwards = cntk.layers, draw.happens(0.3)
    name = draw.pick("LSTM", "GRU", "RNNStep", "stacked", "peepholes", "decoder")
    draw.note(cell=name, goes_backwards=goes_backwards)
    if name == "peepholes":
        cell = layers.LSTM(width, width + 3, use_peepholes=True, enable_self_stabilization=True)
        return layers.Recurrence(cell, goes_backwards, 0.1, return_full_state=True)(x).outputs
    first = layers.Recurrence(getattr(layers, name, layers.GRU)(width), goes_backwards)(x)
    if name == "stacked":  # the second loop adds to the first one's gradient at each of its steps
        return [layers.Recurrence(lambda h, below: cntk.tanh(h * below + below))(first), first]
    if name == "decoder":
        start = cntk.sequence.first(first) if goes_backwards else cntk.sequence.last(first)
        return [layers.RecurrenceFrom(layers.GRU(width))(start, x)]
    return [first]


@training(6)
def recurrence(draw):
    x = cntk.sequence.input_variable(draw.pick(1, 3, 40), needs_gradient=True)
    width = draw.pick(1, 5, 14, 16, 48, 49, 130, 300)
    parts = draw.pick(_by_hand, _from_layers)(draw, x, width)
    model = cntk.combine(parts)
    for parameter in model.parameters:
        scale = 2 * numpy.sqrt(parameter.shape[0] if parameter.shape else 1)
        parameter.value = numpy.asarray(draw.normal(parameter.shape) / scale, "f")
    seen, root = {}, model.outputs[0]
    for number in range(2):
        longest, is_ragged = draw.pick(2, 3, 7, 30), draw.happens()
        lengths = [longest] + [
            draw.integer(1, longest) if is_ragged else longest
            for _ in range(draw.pick(0, 0, 1, 2, 8, 18))
        ]
        draw.note(width=width, **{"lengths %d" % number: lengths})
        batch = [draw.normal((n,) + x.shape).astype("f") for n in lengths]
        above = [draw.normal((n,) + root.shape).astype("f") for n in lengths]
        wanted = [x] + list(model.parameters)
        with side_by_side():
            state, values = model.forward({x: batch}, model.outputs, {root})
            gradients = model.backward(state, {root: above}, set(wanted))
        seen["values %d" % number] = [numpy.concatenate(values[y]) for y in model.outputs]
        gradients[x] = numpy.concatenate(gradients[x])
        seen["gradients %d" % number] = [gradients[each] for each in wanted]
    with side_by_side():
        return dict(seen, predicted=numpy.concatenate(cntk.combine([root]).eval({x: batch})))
