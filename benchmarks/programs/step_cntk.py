"""step_cntk.py MODEL: prints the best time of a training step, and the last loss, as JSON."""

import json
import sys
import time

import cntk
import numpy
from cntk import layers

MYPY = False
if MYPY:
    from typing import Any, Tuple

STEPS = 12


def mlp():
    # type: () -> Tuple[Any, Any, Tuple[int, ...]]
    x = cntk.input_variable(1024)
    hidden = [layers.Dense(2048, activation=cntk.relu) for _ in range(2)]
    return x, layers.Sequential(hidden)(x), (256, 1024)


def cnn():
    # type: () -> Tuple[Any, Any, Tuple[int, ...]]
    x = cntk.input_variable((3, 32, 32))
    a, b, c = (layers.Convolution2D(3, n, activation=cntk.relu, pad=True) for n in (64, 64, 128))
    first, second = (layers.MaxPooling((2, 2), strides=2) for _ in range(2))
    return x, layers.Sequential([a, b, first, c, second])(x), (32, 3, 32, 32)


def lstm():
    # type: () -> Tuple[Any, Any, Tuple[int, ...]]
    x = cntk.sequence.input_variable(256)
    return x, layers.Fold(layers.LSTM(512))(x), (64, 20, 256)


def main(name):
    # type: (str) -> None
    cntk.try_set_default_device(cntk.cpu())
    x, body, shape = {"mlp": mlp, "cnn": cnn, "lstm": lstm}[name]()
    model, label = layers.Dense(10)(body), cntk.input_variable(10)
    learner = cntk.sgd(model.parameters, cntk.learning_parameter_schedule(0.01))
    trainer = cntk.Trainer(model, cntk.cross_entropy_with_softmax(model, label), [learner])
    random = numpy.random.RandomState(0)
    batch = {
        x: random.randn(*shape).astype("float32"),
        label: numpy.eye(10, dtype="float32")[random.randint(10, size=shape[0])],
    }
    times = []
    for _ in range(STEPS):
        start = time.time()
        trainer.train_minibatch(batch)
        times.append(time.time() - start)
    print(json.dumps({"seconds": min(times), "loss": trainer.previous_minibatch_loss_average}))


if __name__ == "__main__":
    main(sys.argv[1])
