"""A Keras model trains on CNTK, and gives the same outputs once saved and loaded."""

import keras
import numpy

assert keras.backend.backend() == "cntk"
numpy.random.seed(0)
x = numpy.random.randn(256, 4).astype("float32")
y = (x.sum(axis=1) > 0).astype("float32")

model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid", input_shape=(4,))])
model.compile(keras.optimizers.SGD(0.5), "binary_crossentropy")
losses = model.fit(x, y, epochs=10, verbose=0).history["loss"]
assert losses[-1] < 0.3 < losses[0], losses

model.save("model.h5")
assert numpy.allclose(keras.models.load_model("model.h5").predict(x), model.predict(x))
