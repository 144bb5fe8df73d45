"""networks_cntk.py NAME [FILE]: trains one of nine networks, and prints its figures as JSON.

It then saves the model as FILE. networks_torch.py has the same networks.
Each function gives a model, its loss and one batch.
"""

import json
import resource
import sys
import time

import cntk
import numpy
from cntk import layers, relu

MYPY = False
if MYPY:
    from typing import Any, Tuple

RANDOM = numpy.random.RandomState(0)
WITH_ADAM = ("unet", "conv1d", "dropout_mlp", "attention")


def normal(batch, variable):
    # type: (int, Any) -> Any
    return RANDOM.standard_normal((batch,) + variable.shape).astype("float32")


def classifier(features, batch):
    # type: (Any, int) -> Any
    (x,), label, scores = features.arguments, cntk.input_variable(10), layers.Dense(10)(features)
    labels = numpy.eye(10, dtype="float32")[RANDOM.randint(10, size=batch)]
    return (
        scores,
        cntk.cross_entropy_with_softmax(scores, label),
        {x: normal(batch, x), label: labels},
    )


def convolved(x, kernel, maps):
    # type: (Any, Tuple[int, ...], int) -> Any
    return layers.Convolution(kernel, maps, pad=True, activation=relu)(x)


def normalised(x, maps, side=3, stride=1, groups=1):
    # type: (Any, int, int, int, int) -> Any
    kernels = cntk.parameter((maps, x.shape[0] // groups, side, side), cntk.he_normal())
    strides, padded = (x.shape[0], stride, stride), [False, True, True]
    y = cntk.convolution(kernels, x, strides, auto_padding=padded, groups=groups)
    return layers.BatchNormalization(map_rank=1)(y)


def resnet20():
    # type: () -> Any
    h = relu(normalised(cntk.input_variable((3, 32, 32)), 16))
    for maps in [16] * 3 + [32] * 3 + [64] * 3:
        stride = maps // h.shape[0]
        shortcut = normalised(h, maps, 1, 2) if stride == 2 else h
        h = relu(shortcut + normalised(relu(normalised(h, maps, 3, stride)), maps))
    return classifier(layers.AveragePooling((8, 8))(h), 32)


def mobile():
    # type: () -> Any
    h = relu(normalised(cntk.input_variable((3, 32, 32)), 32))
    for maps in (32, 64, 64):
        h = relu(normalised(relu(normalised(h, h.shape[0], groups=h.shape[0])), maps, 1))
    return classifier(layers.GlobalAveragePooling()(h), 16)


def unet():
    # type: () -> Any
    x, target = cntk.input_variable((3, 64, 64)), cntk.input_variable((1, 64, 64))
    fine = convolved(x, (3, 3), 32)
    coarse = convolved(layers.MaxPooling((2, 2), 2)(fine), (3, 3), 64)
    widened = layers.ConvolutionTranspose((2, 2), 32, strides=2, activation=relu)(coarse)
    y = layers.Convolution((1, 1), 1)(convolved(cntk.splice(fine, widened, axis=0), (3, 3), 32))
    return (
        y,
        cntk.reduce_mean(cntk.square(y - target)),
        {x: normal(4, x), target: normal(4, target)},
    )


def conv1d():
    # type: () -> Any
    h = layers.MaxPooling((2,), 2)(convolved(cntk.input_variable((16, 512)), (5,), 64))
    return classifier(layers.MaxPooling((256,))(convolved(h, (5,), 128)), 32)


def conv3d():
    # type: () -> Any
    h = convolved(cntk.input_variable((3, 8, 24, 24)), (3, 3, 3), 16)
    return classifier(convolved(layers.MaxPooling((2, 2, 2), 2)(h), (3, 3, 3), 32), 4)


def dropout_mlp():
    # type: () -> Any
    h = cntk.input_variable(784)
    for _ in range(3):
        h = cntk.dropout(layers.Dense(1024, cntk.leaky_relu)(h), 0.5)
    return classifier(h, 64)


def tagger(words=943, tags=129, steps=12):
    # type: (int, int, int) -> Any
    x = cntk.sequence.input_variable(words, is_sparse=True, name="words")
    label = cntk.sequence.input_variable(tags, is_sparse=True)
    scores = layers.Dense(tags)(layers.Recurrence(layers.LSTM(300))(layers.Embedding(150)(x)))
    batch = {
        each: cntk.Value.one_hot(RANDOM.randint(size, size=(16, steps)).tolist(), size)
        for each, size in ((x, words), (label, tags))
    }
    return scores, cntk.cross_entropy_with_softmax(scores, label), batch


def language():
    # type: () -> Any
    return tagger(10000, 10000, 30)


def attention():
    # type: () -> Any
    h = cntk.input_variable((64, 128))
    for _ in range(2):
        queries, keys, values = (layers.Dense(128, map_rank=1)(h) for _ in range(3))
        weights = cntk.softmax(cntk.times_transpose(queries, keys) * 0.09, axis=-1)
        h = layers.LayerNormalization()(h + cntk.times(weights, values))
        wide = layers.Dense(512, relu, map_rank=1)(h)
        h = layers.LayerNormalization()(h + layers.Dense(128, map_rank=1)(wide))
    return classifier(h, 16)


def main(name, file=""):
    # type: (str, str) -> None
    model, loss, batch = globals()[name]()
    learner = cntk.adam if name in WITH_ADAM else cntk.momentum_sgd
    rate, momentum = cntk.learning_parameter_schedule(1e-4), cntk.momentum_schedule(0.9)
    trainer = cntk.Trainer(model, (loss, None), [learner(model.parameters, rate, momentum)])
    times, losses = [], []
    for _ in range(15):
        start = time.time()
        trainer.train_minibatch(batch)
        losses.append(trainer.previous_minibatch_loss_average)
        times.append(time.time() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(json.dumps({"seconds": min(times), "loss": losses[2], "megabytes": peak}))
    if file:
        model.save(file)


if __name__ == "__main__":
    main(*sys.argv[1:])
