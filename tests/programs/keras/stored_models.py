"""stored_models.py save | load | relabel BACKEND VERSION: trains and saves models, or loads them.

It prints their predictions, for each way of loading, and the warnings.
"""

import json
import os
import pickle
import sys
import warnings

import h5py
import keras
import numpy
from keras import backend as K
from keras import layers

numpy.random.seed(0)
STEPS = numpy.random.uniform(-2, 2, (6, 4, 12)).astype("float32")
STEPS[0, -1] = STEPS[1, 0] = 0


def inner():
    return keras.Sequential([layers.LSTM(3, return_sequences=True, input_shape=(4, 12))])


LAYERS = {
    "lstm": lambda: [layers.LSTM(3)],
    "unrolled": lambda: [layers.LSTM(3, unroll=True)],
    "masked": lambda: [layers.Masking(), layers.Bidirectional(layers.LSTM(3))],
    "nested": lambda: [inner(), layers.GRU(3)],
    "stacked": lambda: [layers.RNN([layers.GRUCell(3), layers.LSTMCell(3)])],
    "images": lambda: [layers.Reshape((4, 4, 3, 1)), layers.ConvLSTM2D(2, 2), layers.Flatten()],
    "lambda": lambda: [
        layers.Dense(3),
        layers.Lambda(lambda x: K.softmax(x, 1) + K.cast(K.cast(x, "int32"), "float32")),
        layers.Flatten(),
    ],
    "strides": lambda: [layers.Conv1D(3, 3, strides=2, padding="same"), layers.Flatten()],
    "transposed": lambda: [
        layers.Dense(3),
        layers.Lambda(lambda x: K.sum(K.expand_dims(x, -2), 2)),
        layers.Flatten(),
    ],
}


def build(kind):
    K.clear_session()
    x = y = keras.Input((4, 12))
    for place, layer in enumerate(LAYERS[kind]() + [layers.Dense(2)]):
        layer.name = "layer%d" % place
        y = layer(y)
    return keras.Model(x, y)


def predictions(model):
    return model.predict(STEPS).ravel().tolist()


def save(kind):
    model = build(kind)
    model.compile("adam", "mse")
    model.fit(STEPS, STEPS[:, 0, :2], epochs=3, verbose=0)
    model.save(kind + ".h5")
    model.save_weights(kind + "-weights.h5")
    with open(kind + ".pickle", "wb") as file:
        pickle.dump(model, file)
    return predictions(model)


def as_weights(kind, name, **options):
    model = build(kind)
    before = predictions(model)
    try:
        model.load_weights(name, **options)
    except ValueError as error:
        assert predictions(model) == before
        with K.as_trained_with(str(error).split('"')[1]):
            return "remedied", as_weights(kind, name, **options)[1]
    return "loaded", predictions(model)


def load(kind):
    whole = keras.models.load_model(kind + ".h5", {"K": K})
    whole.save("again.h5")
    whole.save_weights("again-weights.h5")
    x = keras.Input((4, 12))
    found = {
        "whole": whole,
        "as a layer": keras.Model(x, whole(x)),
        "saved again": keras.models.load_model("again.h5", {"K": K}),
    }
    if "lambda" not in json.dumps(whole.get_config(), default=str):
        with open(kind + ".pickle", "rb") as file:
            found["pickled"] = pickle.loads(pickle.dumps(pickle.load(file)))
    found = {way: ("loaded", predictions(model)) for way, model in found.items()}
    for name in (kind + ".h5", kind + "-weights.h5", "again-weights.h5"):
        found["from " + name] = as_weights(kind, name)
        found["by name from " + name] = as_weights(kind, name, by_name=True)
    return found


def relabelled(kind, backend, version):
    """The file is made to look like one from another Keras, whose numbers it would give there."""
    with h5py.File(kind + ".h5", "r+") as file:
        attributes = file["model_weights"].attrs
        attributes["backend"], attributes["keras_version"] = backend.encode(), version.encode()
        if not backend:
            del attributes["backend"]
    whole = keras.models.load_model(kind + ".h5", {"K": K})
    plain = build(kind)
    plain.set_weights(whole.get_weights())
    with K.as_trained_with("tensorflow"):
        padded = build(kind)
    padded.set_weights(whole.get_weights())
    found = {"whole": predictions(whole), "weights": as_weights(kind, kind + ".h5")}
    return dict(found, plain=predictions(plain), padded=predictions(padded))


if not hasattr(K, "as_trained_with") or not (sys.argv[1] == "save" or os.path.exists("stacked.h5")):
    del LAYERS["stacked"]  # the faulty back end cannot save it
if sys.argv[1] == "relabel":
    del LAYERS["transposed"]  # its weights have other shapes elsewhere
action = {"save": save, "load": load, "relabel": relabelled}[sys.argv[1]]
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    report = {kind: action(kind, *sys.argv[2:]) for kind in sorted(LAYERS)}
told = [str(each.message) for each in caught if "cell state" in str(each.message)]
print(json.dumps([report, told]))
