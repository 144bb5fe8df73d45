"""elementwise.py FILE [OTHER]: saves the values and gradients of the operations that are tuned.

relu is always ours, so it is left to the comparison with the wheel. With OTHER, this lists the
results that differ from those in that file, and by how much.
"""

import json
import re
import sys

import cntk
import numpy


def old_sigmoid(x):
    """Models from before CNTK 2.1 hold another operation, which has no function in Python now."""
    cntk.sigmoid(x).save(sys.argv[1])
    with open(sys.argv[1], "rb") as file:
        saved = re.sub(b"(\n\x02op\x12.{6})\x4b", b"\\1\x01", file.read(), flags=re.S)
    model = cntk.load_model(bytearray(saved))
    assert model.root_function.op_name == "Sigmoid"
    return model.clone("share", {model.arguments[0]: x})


EXTREMES = [0, -0.0, 1e-40, -1e-30, 1e-8, 20, -20, 88, -88, 89, -104, 200, -200, 3e38, -3e38]
EXTREMES += [numpy.inf, -numpy.inf, numpy.nan]
UNARY = {
    "tanh": cntk.tanh,
    "sigmoid": cntk.sigmoid,
    "old_sigmoid": old_sigmoid,
    "negate": cntk.negate,
    "slice": lambda x: cntk.slice(x, -1, 1, 6),
    "transpose": lambda x: cntk.transpose(
        cntk.reshape(x, (1,) + x.shape), range(len(x.shape), -1, -1)
    ),
    "reused": lambda x: x * x - x + cntk.abs(x),
}
BINARY = {"plus": cntk.plus, "minus": cntk.minus, "times": cntk.element_times}
# Below and above the size that starts threads, and no multiple of a vector's length.
SHAPES = [(7,), (3, 1031), (5, 37, 131)]
random = numpy.random.RandomState(0)
results = {}


def numbers(shape, extremes=False):
    array = (random.randn(*shape) * 3).astype("float32")
    if extremes:
        array.flat[: len(EXTREMES)] = EXTREMES
    return array


def record(name, model, batch, variables):
    state, outputs = model.forward(batch, model.outputs, set(model.outputs))
    results[name + " value"] = outputs[model.output]
    gradients = model.backward(
        state, {model.output: numbers(outputs[model.output].shape)}, variables
    )
    for index, variable in enumerate(variables):
        results["%s gradient %d" % (name, index)] = gradients[variable]


for shape in SHAPES:
    x = cntk.input_variable(shape, needs_gradient=True)
    batch = {x: numbers((9,) + shape, extremes=True)}
    for name, function in sorted(UNARY.items()):
        record("%s %s" % (name, shape), function(x), batch, [x])
    ones = (1,) * (len(shape) - 1)
    for other in sorted({shape, shape[-1:], shape[:1] + ones, ones + (1,)}):
        for extremes in (False, True):
            batch = {x: numbers((9,) + shape, extremes)}
            p = cntk.parameter(init=numbers(other))
            for name, function in sorted(BINARY.items()):
                for order in (1, -1):
                    title = "%s %s" % (name, (shape, other, extremes, order))
                    record(title, function(*[x, p][::order]), batch, [x, p])

numpy.savez(sys.argv[1], **results)
distances = {}
for name, theirs in numpy.load(sys.argv[2]).items() if sys.argv[2:] else ():
    ours, key = results[name], name.split()[0]
    differ = (ours.view("int32") != theirs.view("int32")) & ~(
        numpy.isnan(ours) & numpy.isnan(theirs)
    )
    # A gradient near 0 is the difference of two values near 1.
    scale = 10 if "gradient" in name else abs(theirs[differ]) + 1e-37
    if differ.any():
        distances.setdefault(key, []).append(
            float((abs(ours[differ] - theirs[differ]) / scale).max())
        )
print(json.dumps(distances))
