"""networks_cntk.py FAMILY.NAME [FILE]: trains and serves a network of in_cntk/.

It prints its figures as JSON, and saves the model as FILE.
"""

import importlib
import json
import resource
import sys
from typing import Any

import cntk
from timing import WITH_ADAM, best_seconds


def built(name: str) -> Any:
    family, function = name.split(".")
    return getattr(importlib.import_module("in_cntk." + family), function)()


def fed(data: Any, variables: Any, samples: slice = slice(None)) -> Any:
    def value(variable: Any) -> Any:
        array = data[variable][samples]
        return (
            cntk.Value.one_hot(array.tolist(), variable.shape[0]) if variable.is_sparse else array
        )

    return {each: value(each) for each in variables}


def trainer_of(name: str, model: Any, loss: Any) -> Any:
    learner = cntk.adam if name.split(".")[1] in WITH_ADAM else cntk.momentum_sgd
    rate, momentum = cntk.learning_parameter_schedule(1e-4), cntk.momentum_schedule(0.9)
    return cntk.Trainer(model, (loss, None), [learner(model.parameters, rate, momentum)])


def main(name: str, file: str = "") -> None:
    model, loss, data = built(name)
    trainer, batch, losses = trainer_of(name, model, loss), fed(data, loss.arguments), []

    def step() -> None:
        trainer.train_minibatch(batch)
        losses.append(trainer.previous_minibatch_loss_average)

    figures = {"trained": best_seconds(step), "loss": losses[2]}
    one = fed(data, model.arguments, slice(1))
    figures["served"] = best_seconds(lambda: model.eval(one))
    figures["megabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(json.dumps(figures))
    if file:
        model.save(file)


if __name__ == "__main__":
    main(*sys.argv[1:])
