"""run.py [WORD...]: runs the rows with those words, or all, and prints their answers as JSON.

An answer is short: for each array its shape, its size, and its products with two random vectors.
With KERAS_BACKEND=tensorflow this makes on-tensorflow.json: see docs/keras.md.
"""

import inspect
import json
import os
import sys
import warnings
import zlib

import keras
import numpy
from keras_rows import COVERED, ROWS, load_all

MODULES = (
    "layers activations losses metrics optimizers initializers constraints regularizers backend"
)


def summary(array):
    """CNTK gives a single number various shapes."""
    array = numpy.asarray(array, float)
    vectors = numpy.random.RandomState(0).standard_normal((2, array.size))
    numbers = [numpy.linalg.norm(array)] + list(vectors.dot(array.ravel()))
    return [list(array.shape) if array.size > 1 else []] + [float("%.5g" % x) for x in numbers]


def answer(title):
    keras.backend.clear_session()
    numpy.random.seed(0)
    random = numpy.random.RandomState(zlib.crc32(title.encode()) % 2**32)
    try:
        if keras.backend.backend() == "tensorflow" or "None" in title:
            return list(map(summary, ROWS[title][0](random)))
        with keras.backend.as_trained_with("tensorflow"):  # which needs the sizes of images
            return list(map(summary, ROWS[title][0](random)))
    except Exception as error:
        return "%s: %s" % (type(error).__name__, str(error).strip().split("\n")[0][:300])


def public_names():
    for name in MODULES.split():
        for value in vars(getattr(keras, name)).values():
            is_a_layer = isinstance(value, type) and issubclass(value, keras.layers.Layer)
            is_its_own = getattr(value, "__module__", "").startswith("keras." + name)
            is_public = (inspect.isfunction(value) or isinstance(value, type)) and value.__name__[
                0
            ] != "_"
            if is_a_layer if name == "layers" else is_public and is_its_own:
                yield "%s.%s" % (name, value.__name__)


def put_updates_in_order():
    """TensorFlow leaves it to chance whether a step reads a variable before or after it moves it.

    Here every update is computed first. Moving averages are plain ones: see docs/keras.md.
    """
    backend, tensorflow = keras.backend, sys.modules["tensorflow"]
    make_function = backend.function

    def function(inputs, outputs, updates=None, **options):
        values = [1 * tensorflow.convert_to_tensor(value) for _, value in updates or []]
        with tensorflow.control_dependencies(values + list(outputs)):
            updates = [tensorflow.assign(x, new) for (x, _), new in zip(updates or [], values)]
        return make_function(inputs, outputs, updates, **options)

    backend.function = function
    of_tensorflow = backend.tensorflow_backend  # its fused variance is corrected twice
    of_tensorflow._fused_normalize_batch_in_training = (
        of_tensorflow._regular_normalize_batch_in_training
    )
    backend.update = lambda x, value: (x, value)
    backend.update_add = lambda x, more: (x, x + more)
    backend.update_sub = lambda x, less: (x, x - less)
    backend.moving_average_update = lambda x, value, kept: (x, x * kept + value * (1 - kept))


def main(*words):
    warnings.simplefilter("ignore")
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    load_all()
    names = sorted(set(public_names()))
    if keras.backend.backend() == "tensorflow":
        put_updates_in_order()
    titles = [title for title in sorted(ROWS) if not words or any(x in title for x in words)]
    report = {title: answer(title) for title in titles}
    if keras.backend.backend() == "tensorflow":
        report["public names"] = names
    else:
        report["covered names"] = sorted(COVERED)
        report["closeness"] = {title: ROWS[title][1] for title in titles}
    lines = [
        "%s:%s" % (json.dumps(x), json.dumps(report[x], separators=(",", ":")))
        for x in sorted(report)
    ]
    output.write("{\n%s\n}\n" % ",\n".join(lines))


main(*sys.argv[1:])
