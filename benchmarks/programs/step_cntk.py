"""step_cntk.py MODEL [cpu|gpu] [SHRINK]: prints a training step's best time, and the last loss.

SHRINK divides the sizes, for the software GPU.
"""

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


def mlp(shrink):
    # type: (int) -> Tuple[Any, Any, Tuple[int, ...]]
    x = cntk.input_variable(1024 // shrink)
    hidden = [layers.Dense(2048 // shrink, activation=cntk.relu) for _ in range(2)]
    return x, layers.Sequential(hidden)(x), (256 // shrink,) + x.shape


def cnn(shrink):
    # type: (int) -> Tuple[Any, Any, Tuple[int, ...]]
    x = cntk.input_variable((3, 32, 32))
    a, b, c = (
        layers.Convolution2D(3, n // shrink, activation=cntk.relu, pad=True) for n in (64, 64, 128)
    )
    first, second = (layers.MaxPooling((2, 2), strides=2) for _ in range(2))
    return x, layers.Sequential([a, b, first, c, second])(x), (32 // shrink,) + x.shape


def lstm(shrink):
    # type: (int) -> Tuple[Any, Any, Tuple[int, ...]]
    x = cntk.sequence.input_variable(256 // shrink)
    return x, layers.Fold(layers.LSTM(512 // shrink))(x), (64 // shrink, 20) + x.shape


def cudnn_lstm(shrink):
    # type: (int) -> Tuple[Any, Any, Tuple[int, ...]]
    x = cntk.sequence.input_variable(256 // shrink)
    weights = cntk.parameter((cntk.InferredDimension, 512 // shrink), cntk.glorot_uniform())
    last = cntk.sequence.last(cntk.optimized_rnnstack(x, weights, 512 // shrink, 1))
    return x, last, (64 // shrink, 20) + x.shape


def main(name, device="cpu", shrink="1"):
    # type: (str, str, str) -> None
    assert cntk.try_set_default_device(cntk.gpu(0) if device == "gpu" else cntk.cpu())
    builders = {"mlp": mlp, "cnn": cnn, "lstm": lstm, "cudnn-lstm": cudnn_lstm}
    x, body, shape = builders[name](int(shrink))
    model, label = layers.Dense(10)(body), cntk.input_variable(10)
    random = numpy.random.RandomState(0)
    for parameter in model.parameters:  # each device would draw other numbers
        parameter.value = random.uniform(-0.03, 0.03, parameter.shape).astype("float32")
    learner = cntk.sgd(model.parameters, cntk.learning_parameter_schedule(0.01))
    trainer = cntk.Trainer(model, cntk.cross_entropy_with_softmax(model, label), [learner])
    batch = {
        x: random.randn(*shape).astype("float32"),
        label: numpy.eye(10, dtype="float32")[random.randint(10, size=shape[0])],
    }
    times = []
    for _ in range(STEPS):
        start = time.time()
        trainer.train_minibatch(batch)
        loss = trainer.previous_minibatch_loss_average  # reading it waits for a GPU
        times.append(time.time() - start)
    print(json.dumps({"seconds": min(times), "loss": loss}))


if __name__ == "__main__":
    main(*sys.argv[1:])
