"""Adds the cause, and what to do, to the errors of a network that runs.

An exception in the user's own layer, learner, deserializer or progress writer arrives as itself.
"""

import re
import sys

import cntk

from . import readers

MYPY = False
if MYPY:
    from typing import Any

FROM_THE_USERS_CODE = "SWIG director method error"
NO_HALVES = "FP16 .* only supported via cuDNN"
FOR_HALVES = (
    "CNTK has this float16 operation only on a GPU. "
    "`cntk-env model export OLD.model --output NEW.model` writes an equal network for a CPU."
)


def first_line(error):
    # type: (Exception) -> str
    """CNTK's messages end with its C++ call stack."""
    return str(error).strip().split("\n")[0]


def _add_to(error, owner):
    # type: (Exception, Any) -> None
    if isinstance(error, OSError):  # a save of ours, which names its cause
        return
    if isinstance(owner, cntk.io.MinibatchSource):
        readers.explain(error, readers.files_of(owner) or None)
    if re.search(NO_HALVES, first_line(error)):
        error.args = ("%s\n%s" % (FOR_HALVES, error),)


def advised(original, self, *arguments, **options):
    # type: (Any, Any, Any, Any) -> Any
    try:
        return original(self, *arguments, **options)
    except (RuntimeError, ValueError) as error:
        if not str(error).startswith(FROM_THE_USERS_CODE) or not hasattr(sys, "last_value"):
            _add_to(error, self)
            raise
    # CNTK has had Python print that exception, which also keeps it here.
    raise vars(sys).pop("last_value")
