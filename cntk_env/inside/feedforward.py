"""FeedForwardNet, the network that CNTK's install guide trained to prove an install.

As a program: feedforward.py cpu|default|GPU_INDEX [SECONDS], which ends with one line of JSON.
Until that many seconds have passed, it goes on to compare a GPU with the CPU on other work.
"""

import json
import sys
import time

import cntk
import numpy

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Tuple

MINIBATCHES, MINIBATCH_SIZE, TEST_SIZE = 1024, 25, 2000


def samples(random, count):
    # type: (Any, int) -> Tuple[Any, Any]
    """Two overlapping clouds of points, and their one-hot labels."""
    classes = random.randint(2, size=count)
    points = (random.randn(count, 2) + 3) * (classes[:, None] + 1)
    return points.astype("float32"), numpy.eye(2, dtype="float32")[classes]


def train(device):
    # type: (Any) -> Tuple[Any, List[float], float]
    """Returns the model, the loss of each minibatch, and the error rate on new points."""
    random = numpy.random.RandomState(0)
    points, labels = cntk.input_variable(2), cntk.input_variable(2)
    model = points
    for seed, (width, activation) in enumerate([(50, cntk.sigmoid), (50, cntk.sigmoid), (2, None)]):
        initial = cntk.glorot_uniform(seed=seed + 1)
        model = cntk.layers.Dense(width, activation=activation, init=initial)(model)
    loss = cntk.cross_entropy_with_softmax(model, labels)
    error = cntk.classification_error(model, labels)
    learner = cntk.sgd(model.parameters, cntk.learning_parameter_schedule(0.125))
    trainer = cntk.Trainer(model, (loss, error), [learner])

    losses = []
    for _ in range(MINIBATCHES):
        batch = dict(zip((points, labels), samples(random, MINIBATCH_SIZE)))
        trainer.train_minibatch(batch, device=device)
        losses.append(trainer.previous_minibatch_loss_average)
    batch = dict(zip((points, labels), samples(random, TEST_SIZE)))
    return model, losses, trainer.test_minibatch(batch, device=device)


def main(choice, seconds="0"):
    # type: (str, str) -> None
    import layers  # type: ignore[import-not-found]
    import thorough  # type: ignore[import-not-found]

    start = time.time()
    if choice == "default":
        device = cntk.use_default_device()
    else:
        device = cntk.cpu() if choice == "cpu" else cntk.gpu(int(choice))
        if not cntk.try_set_default_device(device, acquire_device_lock=False):
            sys.exit("CNTK refused the device {}".format(device))
    model, _, error_rate = train(device)
    home = cntk.cntk_py.Parameter.value(model.parameters[0]).device()
    report = {"device": "cpu", "error_rate": error_rate, "differences": {}}  # type: Dict[str, Any]
    differences = layers.differences(device)
    if home.type() == cntk.cntk_py.DeviceKind_GPU:
        thorough.require_no_cuda_error()
        report.update(device="gpu", card=home.id())
        if float(seconds):
            report.update(thorough.compare(device, start + float(seconds)))
    report["differences"].update(differences)
    print(json.dumps(dict(report, seconds=time.time() - start)))


if __name__ == "__main__":
    main(*sys.argv[1:])
