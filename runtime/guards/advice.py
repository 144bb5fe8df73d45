"""Adds the cause, and what to do, to the errors of a network that runs."""

import re

import cntk

from . import readers
from .wrapping import first_line

MYPY = False
if MYPY:
    from typing import Any

EXPORT = "`cntk-env model export OLD.model --output NEW.model` writes an equal network for a CPU"
ONLY_ON_A_GPU = [
    ("RNN(Forward|Backward).*Not Implemented", "optimized_rnnstack", EXPORT),
    ("Dilated convolution", "dilated convolution", EXPORT),
    ("FP16 .* only supported via cuDNN", "this float16 operation", EXPORT),
    (
        "(Adam|FSAdagrad|RmsProp)\\w* +-> Feature Not",
        "this learner for sparse input",
        "Use a dense input, or sgd, momentum_sgd, adagrad or adadelta",
    ),
]


def add_to(error, owner):
    # type: (Exception, Any) -> None
    if isinstance(error, OSError):  # a save of ours, which names its cause
        return
    if isinstance(owner, (cntk.io.MinibatchSource, cntk.train.TrainingSession)):
        readers.explain(error, readers.files_of(owner) or None)
    message = str(error)
    for pattern, what, remedy in ONLY_ON_A_GPU:
        if re.search(pattern, first_line(error)) and not message.startswith("CNTK has"):
            error.args = ("CNTK has %s only on a GPU. %s.\n%s" % (what, remedy, message),)
            return
