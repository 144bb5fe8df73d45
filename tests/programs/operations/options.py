"""Notes which options the judges really give, in the areas around the operations.

Run as a program, it prints those that the file named by OPTIONS_GIVEN lacks.
"""

import functools
import inspect
import json
import os
import sys

import cntk

MODULES = ["io", "io.transforms", "learners", "train.distributed", "train.training_session"]
OTHERS = """dropout layers.Dropout random_sample random_sample_inclusion_frequency nce_loss
    forward_backward lambda_rank ndcg_at_1 sequence.past_value ops.functions.UserFunction Trainer
    Trainer.train_minibatch Trainer.save_checkpoint Learner.update io.MinibatchSource.next_minibatch
    io.MinibatchSourceFromData.next_minibatch TrainingSession.train""".split()  # noqa: SIM905
NO_EFFECT = {"name"}  # on any number


def _callables():
    """Gives each one's title, and its function."""
    found = [sys.modules["cntk." + name] for name in MODULES]
    found = [
        x
        for module in found
        for x in vars(module).values()
        if getattr(x, "__module__", "") == module.__name__
    ]
    found += [functools.reduce(getattr, name.split("."), cntk) for name in OTHERS]
    for each in found:
        function = vars(each).get("__init__") if isinstance(each, type) else each
        if inspect.isfunction(function) and not each.__name__.startswith("_"):
            yield inspect.unwrap(function).__qualname__, function


def _options_of(function):
    parameters = inspect.signature(function).parameters.values()
    return {x.name: x.default for x in parameters if x.default is not x.empty}


def _noting(title, function, log):
    signature, defaults, noted = inspect.signature(function), _options_of(function), set()

    @functools.wraps(function)
    def noting(*arguments, **options):
        for name, value in signature.bind(*arguments, **options).arguments.items():
            is_plain = isinstance(value, (int, float, str))
            if name not in defaults or name in noted or value is defaults[name]:
                continue
            if not (is_plain and value == defaults[name]):
                noted.add(name)
                os.write(log, ("%s %s\n" % (title, name)).encode())
        return function(*arguments, **options)

    return noting


def note_them():
    if "OPTIONS_GIVEN" not in os.environ:
        return
    log = os.open(os.environ["OPTIONS_GIVEN"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    replacements = {id(x): _noting(title, x, log) for title, x in _callables() if _options_of(x)}
    modules = [
        module for name, module in sys.modules.items() if name.split(".")[0] == "cntk" and module
    ]
    classes = [x for module in modules for x in vars(module).values() if isinstance(x, type)]
    for owner in modules + classes:
        for name, value in list(vars(owner).items()):
            if id(value) in replacements:
                setattr(owner, name, replacements[id(value)])


if __name__ == "__main__":
    with open(os.environ["OPTIONS_GIVEN"]) as file:
        given = set(file.read().splitlines())
    wanted = {
        "%s %s" % (title, name)
        for title, x in _callables()
        for name in _options_of(x).keys() - NO_EFFECT
    }
    print(json.dumps(sorted(wanted - given)))
