"""from_keras.py MODEL.h5 NEW [--run-code]: saves a Keras model as an equal CNTK one.

The last line printed is JSON: the uids of the "inputs" in Keras's order, or why it is "refused".
"""

import importlib
import json
import math
import os
import sys
import warnings

import cntk
import h5py
import numpy

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List

USUAL_BATCH = 32  # Keras's momentum is for a batch, and CNTK's time constant for some samples
FREE_SIZES = (8, 33, 96, 224)


class Refusal(Exception):
    pass


def dictionaries_in(config):
    # type: (Any) -> Iterator[Dict[str, Any]]
    waiting = [config]
    while waiting:
        each = waiting.pop()
        if isinstance(each, dict):
            yield each
        if isinstance(each, (dict, list)):
            waiting.extend(each.values() if isinstance(each, dict) else each)


def examine(path, may_run_code):
    # type: (str, bool) -> None
    """Reads the model's description as data, before Keras sees it."""
    with h5py.File(path, "r") as file:
        text = file.attrs.get("model_config")
    if text is None:
        raise Refusal(
            "it holds no Keras model, or only the weights of one. Build the model with its own "
            "script, call load_weights and then save, and export that file"
        )
    parts = list(dictionaries_in(json.loads(text.decode() if isinstance(text, bytes) else text)))
    code = [x.get("name") for x in parts if "function" in x or "output_shape_type" in x]
    if code and not may_run_code:
        raise Refusal(
            "its layer %s holds Python code, which has not been run. If you trust the file, add "
            "--run-code" % json.dumps(code[0])
        )
    if any(each.get("stateful") for each in parts):
        raise Refusal("it is stateful, and an exported model keeps nothing between its calls")


def normalise(layer, inputs, training=None):
    # type: (Any, Any, Any) -> Any
    """Keras has its own arithmetic for this, in which no batch normalisation could be seen."""
    axis, maps = layer.axis % (len(inputs.shape) + 1) - 1, layer.moving_mean.shape
    order = [axis] + [other for other in range(len(inputs.shape)) if other != axis]
    momentum = min(max(layer.momentum, 1e-9), 1 - 1e-9)
    normalised = cntk.batch_normalization(
        cntk.transpose(inputs, order) if axis else inputs,
        layer.gamma if layer.scale else cntk.constant(1, maps, inputs.dtype),
        layer.beta if layer.center else cntk.constant(0, maps, inputs.dtype),
        layer.moving_mean,
        layer.moving_variance,
        spatial=len(order) > 1,
        normalization_time_constant=round(-USUAL_BATCH / math.log(momentum)),
        epsilon=layer.epsilon,
        running_count=cntk.constant(1, (), inputs.dtype),
    )
    back = [order.index(place) for place in range(len(order))]
    return cntk.transpose(normalised, back) if axis else normalised


def drop(layer, inputs, training=None):
    # type: (Any, Any, Any) -> Any
    """CNTK's own has no form for whole maps, so that kind is left out, as in a prediction."""
    is_plain = layer._get_noise_shape(inputs) is None and 0 < layer.rate < 1
    return cntk.dropout(inputs, layer.rate) if is_plain else inputs


def as_function(model):
    # type: (Any) -> Any
    """Keras makes a parameter of every weight, also of one that does not train."""
    outputs = [cntk.alias(x, name) for x, name in zip(model.outputs, model.output_names)]
    whole, trained = cntk.combine(outputs), {each.uid for each in model.trainable_weights}
    fixed = [each for each in whole.parameters if each.uid not in trained]
    replacements = {x: cntk.constant(x.value, name=x.name) for x in fixed}
    replacements.update((x, x) for x in whole.arguments)  # or the clone would get new ones
    return whole.clone("share", replacements)


def require_the_same(function, inputs, original):
    # type: (Any, List[Any], Any) -> None
    """The numbers are from 0 to 1, and so are also valid as indices."""
    random = numpy.random.RandomState(0)
    for free in FREE_SIZES:
        shapes = [[3] + [size if size > 0 else free for size in each.shape] for each in inputs]
        batch = [random.uniform(size=shape).astype(x.dtype) for shape, x in zip(shapes, inputs)]
        try:
            right = original.predict_on_batch(batch)
            break
        except (RuntimeError, ValueError):
            if free == FREE_SIZES[-1]:
                raise
    fed = {x: array for x, array in zip(inputs, batch) if x in function.arguments}
    found = function.forward(fed, function.outputs)[1]
    for output, array in zip(function.outputs, right if isinstance(right, list) else [right]):
        if not numpy.allclose(
            numpy.ravel(found[output]), array.ravel(), 0, 1e-4 * abs(array).max(), True
        ):
            raise Refusal("as a CNTK model, it predicts other numbers than in Keras")


def convert(path, new_path):
    # type: (str, str) -> List[str]
    os.environ["KERAS_BACKEND"] = "cntk"
    keras = importlib.import_module("keras")  # type: Any
    keras.backend.set_learning_phase(0)
    original = keras.models.load_model(path, compile=False)
    keras.layers.BatchNormalization.call, keras.layers.Dropout.call = normalise, drop
    model = keras.models.load_model(path, compile=False)
    function = as_function(model)
    require_the_same(function, model.inputs, original)
    function.save(new_path)
    return [each.uid for each in model.inputs]


def main(path, new_path, *options):
    # type: (str, str, str) -> Dict[str, Any]
    warnings.simplefilter("ignore")
    cntk.try_set_default_device(cntk.cpu())
    try:
        examine(path, "--run-code" in options)
        return {"inputs": convert(path, new_path)}
    except Refusal as refusal:
        return {"refused": str(refusal)}
    except Exception as error:  # Keras, h5py and a Lambda's code raise every kind
        return {"refused": "Keras 2.2.4 fails on it: " + repr(error).split("\\n")[0][:300]}


if __name__ == "__main__":
    print("\n" + json.dumps(main(*sys.argv[1:])))
