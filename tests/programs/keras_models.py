"""keras_models.py save|load FOLDER: trains and saves Keras models, or loads them, and predicts."""

import json
import os
import sys

import keras
import numpy
from keras import callbacks, layers

action, folder = sys.argv[1:]
numpy.random.seed(0)
images = numpy.random.rand(16, 8, 8, 1).astype("float32")
words = numpy.random.randint(20, size=(16, 5)).astype("float32")
labels = keras.utils.to_categorical(numpy.arange(16) % 2)
convolution = layers.Conv2D(4, 3, activation="relu", input_shape=(8, 8, 1))
networks = {
    "images": (images, [convolution, layers.MaxPool2D(), layers.Dropout(0.1), layers.Flatten()]),
    "words": (
        words,
        [layers.Embedding(20, 4, input_length=5), layers.Bidirectional(layers.LSTM(3))],
    ),
}

outputs = {}
for name, (data, first_layers) in sorted(networks.items()):
    path = os.path.join(folder, name + ".h5")
    if action == "save":
        model = keras.Sequential(first_layers + [layers.Dense(2, activation="softmax")])
        model.compile("adam", "categorical_crossentropy", ["accuracy"])
        watchers = [callbacks.EarlyStopping(patience=3), callbacks.ReduceLROnPlateau()]
        watchers += [callbacks.ModelCheckpoint(path), callbacks.CSVLogger(path + ".csv")]
        model.fit(data, labels, epochs=2, validation_split=0.25, callbacks=watchers, verbose=0)
        if name == "images":
            batches = keras.preprocessing.image.ImageDataGenerator().flow(data, labels, 8)
            model.fit_generator(batches, 2, verbose=0, use_multiprocessing=True)
        model.save(path)
    else:
        model = keras.models.model_from_yaml(keras.models.load_model(path).to_yaml())
        model.load_weights(path)
    outputs[name] = model.predict(data).ravel().tolist()
print(json.dumps(outputs["images"] + outputs["words"]))
