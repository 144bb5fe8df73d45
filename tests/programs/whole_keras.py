"""Calls the parts of Keras that today's numpy, Pythons and scikit-learn had broken."""

import json
import tempfile

import keras
import numpy
from keras.datasets import imdb, reuters
from keras.preprocessing import sequence
from keras.wrappers.scikit_learn import KerasClassifier
from sklearn.model_selection import cross_val_score

numpy.random.seed(0)
assert sequence.pad_sequences([[1], [2, 3]]).tolist() == [[0, 1], [2, 3]]
assert sorted(sequence.skipgrams([1, 2], 3, negative_samples=0)[0]) == [[1, 2], [2, 1]]

texts, labels = numpy.array([[5], [6, 7]] * 5, object), numpy.arange(10)
with tempfile.NamedTemporaryFile(suffix=".npz") as file:
    numpy.savez(file, x=texts, y=labels, x_train=texts, y_train=labels, x_test=texts, y_test=labels)
    file.flush()
    for module in (imdb, reuters):
        module.get_file = lambda *_, **options: file.name  # in place of the download
        assert {len(text) for text in module.load_data()[0][0]} == {2, 3}


def classifier():
    model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid", input_shape=(2,))])
    model.compile(keras.optimizers.SGD(0.5), "binary_crossentropy", metrics=["accuracy"])
    return model


x = numpy.random.randn(200, 2).astype("float32")
estimator = KerasClassifier(classifier, epochs=10, verbose=0)
assert cross_val_score(estimator, x, (x.sum(1) > 0).astype(int), cv=2).min() > 0.85
print(json.dumps({"backend": keras.backend.backend()}))
