"""Adds the cause, and what to do, to the errors of a network that runs."""

import re

import cntk

from . import readers
from .wrapping import first_line

MYPY = False
if MYPY:
    from typing import Any

NO_HALVES = "FP16 .* only supported via cuDNN"
FOR_HALVES = (
    "CNTK has this float16 operation only on a GPU. "
    "`cntk-env model export OLD.model --output NEW.model` writes an equal network for a CPU."
)


def add_to(error, owner):
    # type: (Exception, Any) -> None
    if isinstance(error, OSError):  # a save of ours, which names its cause
        return
    if isinstance(owner, (cntk.io.MinibatchSource, cntk.train.TrainingSession)):
        readers.explain(error, readers.files_of(owner) or None)
    if re.search(NO_HALVES, first_line(error)):
        error.args = ("%s\n%s" % (FOR_HALVES, error),)
