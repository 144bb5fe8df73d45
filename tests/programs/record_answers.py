"""record_answers.py FILE...: saves in FILE.npz some inputs, and CNTK's answer for each item alone.

It shares no code with the exporter's proof. Sequences are padded with a number that would show.
After --no-time, CNTK's model first gets inputs with no time axis.
"""

import json
import sys

import cntk
import numpy
from scipy import sparse

LENGTHS, STEPS, FREE_SIZE, PADDING = (5, 1, 3), 7, 9, 77


def drawn(variable, random):
    lead = (len(LENGTHS), STEPS)[: len(variable.dynamic_axes)]
    shape = lead + tuple(FREE_SIZE if size < 0 else size for size in variable.shape)
    if variable.is_sparse:
        return numpy.eye(shape[-1], dtype="float32")[random.randint(shape[-1], size=shape[:-1])]
    return random.standard_normal(shape).astype(variable.dtype)


def item_of(variable, array, number):
    is_sequence = len(variable.dynamic_axes) == 2
    item = array[number, : LENGTHS[number]] if is_sequence else array[number : number + 1]
    item = sparse.csr_matrix(item) if variable.is_sparse else item
    return [item] if is_sequence else item


def without_time(model):
    plain = {x: cntk.input_variable(x.shape, x.dtype) for x in model.arguments}
    return model.clone("share", plain)


def record(model, path):
    random = numpy.random.RandomState(7)
    inputs = [drawn(each, random) for each in model.arguments]
    saved = {"lengths": numpy.array(LENGTHS)}
    for number, length in enumerate(LENGTHS):
        data = {x: item_of(x, array, number) for x, array in zip(model.arguments, inputs)}
        found = model.forward(data, model.outputs)[1]
        for place, output in enumerate(model.outputs):
            saved["output {} {}".format(place, number)] = numpy.ravel(found[output])
        for variable, array in zip(model.arguments, inputs):
            if len(variable.dynamic_axes) == 2:
                array[number, length:] = PADDING
    saved.update(("input {}".format(place), array) for place, array in enumerate(inputs))
    numpy.savez(path + ".npz", **saved)


if __name__ == "__main__":
    cntk.try_set_default_device(cntk.cpu())
    paths = [word for word in sys.argv[1:] if word != "--no-time"]
    for path in paths:
        model = cntk.load_model(path)
        record(without_time(model) if "--no-time" in sys.argv else model, path)
    print(json.dumps(len(paths)))
