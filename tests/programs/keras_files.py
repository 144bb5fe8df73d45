"""keras_files.py: saves trained Keras models, each with the answers that in_runtime.py reads."""

import json

import keras
import numpy
from keras import layers

RANDOM = numpy.random.RandomState(0)


def images():
    return keras.Sequential(
        [
            layers.Conv2D(4, 3, strides=2, padding="same", input_shape=(8, 8, 3), name="edges"),
            layers.BatchNormalization(name="scaled"),
            layers.Activation("relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dropout(0.25),
            layers.Dense(3, activation="softmax", name="kind"),
        ]
    )


def words():
    """Keras's order of the inputs is not the one in which CNTK would meet them."""
    table, text = keras.Input((2,), name="table"), keras.Input((6,), name="text")
    read = layers.Bidirectional(layers.LSTM(3))(layers.Embedding(9, 4, mask_zero=True)(text))
    both = layers.concatenate([read, layers.BatchNormalization(scale=False)(table)])
    return keras.Model([table, text], [layers.Dense(2)(both), layers.Dense(1)(read)])


def with_code():
    def double(x):
        open("the code has run", "w").close()
        return x * 2

    return keras.Sequential(
        [layers.Dense(3, input_shape=(4,)), layers.Lambda(double, name="twice")]
    )


def save(name, model):
    def batch(count):
        return [
            (RANDOM.randint(9, size=shape) if x.name == "text" else RANDOM.randn(*shape)).astype(
                "f"
            )
            for x, shape in ((x, (count,) + x.shape) for x in model.inputs)
        ]

    model.compile("adam", "mse")
    model.fit(batch(16), [RANDOM.rand(16, *x.shape) for x in model.outputs], epochs=3, verbose=0)
    model.save(name + ".h5")
    inputs, saved = batch(3), {"lengths": numpy.ones(3)}
    outputs = model.predict(inputs)
    for place, output in enumerate(outputs if isinstance(outputs, list) else [outputs]):
        saved.update(("output {} {}".format(place, n), x.ravel()) for n, x in enumerate(output))
    saved.update(("input {}".format(place), array) for place, array in enumerate(inputs))
    numpy.savez(name + ".npz", **saved)


if __name__ == "__main__":
    numpy.random.seed(0)
    for build in (images, words, with_code):
        save(build.__name__, build())
    images().save_weights("weights.h5")
    with keras.backend.as_trained_with("cntk 2.2.4"):  # whose LSTM gave its cell state
        save("faulty", words())
    print(json.dumps("saved"))
