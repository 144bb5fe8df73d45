"""What a row of the comparison with TensorFlow is. The modules named *_rows.py fill the table.

A row gets a seeded RandomState, uses Keras, and returns a list of arrays. It must not know which
back end it has.
"""

import importlib

import keras
import numpy

TOPICS = ["layer", "window", "recurrent", "training", "backend"]
ROWS = {}
COVERED = set()
RATE = 2.0**-6


def row(title, *names, **traits):
    """The title starts with the public name that the row proves. Further ones may follow.

    closeness: by how much of its size a result may differ, if that is more than rounding
    """

    def register(function):
        assert title not in ROWS, title
        ROWS[title] = function, traits.get("closeness", 0)
        COVERED.update((title.split()[0],) + names)
        return function

    return register


def load_all():
    for topic in TOPICS:
        importlib.import_module(topic + "_rows")


def numbers(random, *shape):
    return random.uniform(-1, 1, shape).astype("float32")


def as_list(given):
    return list(given) if isinstance(given, (list, tuple)) else [given]


def fill(random, model):
    """Those that start at 1, such as variances, stay positive."""
    weights = model.get_weights()
    model.set_weights([numbers(random, *x.shape) / 2 + (x == 1).all() for x in weights])


def predict_and_train(random, model, batch):
    """Gives the predictions, the loss, each weight's gradient, and the predictions that follow."""
    fill(random, model)
    model.compile(keras.optimizers.SGD(RATE), "mse")
    results, before = as_list(model.predict_on_batch(batch)), model.get_weights()
    targets = [8 * numbers(random, *each.shape) for each in results]
    results.append(as_list(model.train_on_batch(batch, targets))[0])
    results += [(old - new) / RATE for old, new in zip(before, model.get_weights())]
    return results + as_list(model.predict_on_batch(batch))


def add_layer(title, make, *shapes, **traits):
    """A weight before the layer tells the gradient of its input. `make` gives what to apply.

    masked: some steps of the first input are masked, at the start, in the middle and at the end
    """

    @row("layers." + title, *["layers." + name for name in traits.get("names", [])], **traits)
    def check(random):
        inputs = [keras.Input(batch_shape=(traits.get("batch"),) + shape) for shape in shapes]
        batch = [numbers(random, 3, *[size or 5 for size in shape]) for shape in shapes]
        given = list(inputs)
        if traits.get("masked"):
            batch[0][0, 0] = batch[0][1, 1:3] = batch[0][2, -1] = 0
            given[0] = keras.layers.Masking()(given[0])
        given = [Scale()(each) for each in given]
        model = keras.Model(inputs, make()(given if given[1:] else given[0]))
        return predict_and_train(random, model, batch)


class Scale(keras.layers.Layer):
    def build(self, input_shape):
        self.supports_masking = True
        self.factors = self.add_weight("factors", (input_shape[-1] or 1,), initializer="ones")
        self.built = True

    def call(self, inputs):
        return inputs * self.factors


def add_usual_layer(name, *shapes, **traits):
    """Gives what adds a row for the layer with the settings that it is then called with."""

    def with_settings(*arguments, **options):
        words = [repr(each) for each in arguments] + ["%s=%r" % x for x in sorted(options.items())]
        title = " ".join([name] + words + sorted(traits) + ["on"] + [str(x) for x in shapes])
        make = getattr(keras.layers, name)
        add_layer(title, lambda: make(*arguments, **options), *shapes, **traits)

    return with_settings
