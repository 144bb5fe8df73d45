"""Batch normalisation, and cuDNN's recurrent networks."""

import numpy
from drawing import cntk, operation, torch
from graphs import Form, Operation

GATES = {"lstm": 4, "gru": 3, "rnnReLU": 1, "rnnTanh": 1}
EPSILON = 1e-2


@operation(5)
def batch_normalisation(draw):
    form = Form(draw, without=["recurrence", "none"])
    shape = draw.shape(draw.integer(1, 4), draw.pick(300, 4200, 17000))
    is_spatial = len(shape) > 1 and (form.axes == "free" or draw.happens(0.7))
    own, is_frozen = shape[:1] if is_spatial else shape, draw.happens(0.15)
    draw.note(is_spatial=is_spatial, is_frozen=is_frozen)
    mean, variance = draw.normal(own), abs(draw.normal(own)) + 1
    if any(len(set(lengths)) > 1 for lengths in form.lengths):
        draw.differs("Batch normalisation of sequences of unequal length")
    if any(sum(lengths) == 1 for lengths in form.lengths):
        draw.differs("Batch normalisation of one sample")
    if form.axes == "free":
        draw.differs("Batch normalisation of images of free size")
    if is_frozen:
        draw.differs("`blend_time_constant`, on a CPU")

    def in_cntk(x, scale, bias):
        statistics = cntk.constant(mean), cntk.constant(variance), is_spatial
        options = {"epsilon": EPSILON, "running_count": cntk.constant(100, (), draw.dtype.type)}
        if is_frozen:
            options.update(normalization_time_constant=numpy.inf, blend_time_constant=numpy.inf)
        return cntk.batch_normalization(x, scale, bias, *statistics, **options)

    def in_torch(x, scale, bias):
        rows = x.reshape(len(x), scale.numel(), -1)
        centre, spread = rows.mean((0, 2)), rows.var((0, 2), correction=0)
        if is_frozen:
            centre, spread = torch.tensor(mean).double(), torch.tensor(variance).double()
        centre, spread, scale, bias = (a.reshape(-1, 1) for a in (centre, spread, scale, bias))
        return ((rows - centre) / (spread + EPSILON).sqrt() * scale + bias).reshape(x.shape)

    offset, weights = draw.pick(0, 0, 5), [draw.normal(own), draw.normal(own)]
    options = {"numbers": [lambda size: draw.normal(size) + offset], "looseness": 10}
    options["free"] = tuple(range(1, len(shape)))
    return Operation(draw, form, in_cntk, [shape], weights, in_torch, **options)


@operation(3)
def optimized_rnnstack(draw):
    form = Form(draw, without=["batch", "recurrence", "none", "free", "inferred"])
    form.lengths = [[draw.integer(1, 6) for _ in range(draw.pick(1, 3, 9, 20))] for _ in range(2)]
    cell, layers, ways = draw.pick("lstm", "gru", "rnnTanh"), draw.pick(1, 2), draw.pick(1, 2)
    width, hidden = draw.pick(1, 5, 16), draw.pick(1, 7, 8, 17, 64, 65)
    draw.note(cell=cell, layers=layers, ways=ways, hidden=hidden)
    draw.differs("`optimized_rnnstack`, and")
    rows = GATES[cell] * hidden
    # cuDNN 7 has the two matrices of each layer and direction, and then their two biases.
    widths = ([width, hidden] * ways) + [ways * hidden, hidden] * ways * (layers - 1)
    sizes = [rows * each for each in widths] + [rows] * len(widths)
    batches = iter(form.lengths)

    def in_torch(x, packed):
        kind = {"lstm": torch.nn.LSTM, "gru": torch.nn.GRU}.get(cell, torch.nn.RNN)
        network = kind(width, hidden, layers, bidirectional=ways == 2).double()
        named = dict(network.named_parameters())
        names = sorted(named, key=lambda name: name.startswith("bias"))
        parts = zip(names, packed.flatten().split(sizes))
        weights = {name: part.reshape(named[name].shape) for name, part in parts}
        call = torch.func.functional_call
        return torch.cat([call(network, weights, steps)[0] for steps in x.split(next(batches))])

    def in_cntk(x, packed):
        return cntk.optimized_rnnstack(x, packed, hidden, layers, ways == 2, cell)

    weights = [draw.normal((sum(sizes) // hidden, hidden)) / draw.dtype.type(hidden**0.5 + 1)]
    return Operation(draw, form, in_cntk, [(width,)], weights, in_torch)
