"""The checkpoints of a training session."""

import errno
import os
import re

import _cntk_py
from cntk import cntk_py

from . import drafts, feeding, threads

MYPY = False
if MYPY:
    from typing import Any, Optional

SOURCE = "TrainingMinibatchSource"  # its key in the checkpoint


def save(trainer, source, name):
    # type: (Any, Any, str) -> None
    state = cntk_py.Dictionary()
    state[SOURCE] = cntk_py.DictionaryValueFromDict(feeding.state_of(source))
    threads.between_steps(_cntk_py.Trainer_save_checkpoint, trainer, name, state)


def restore(trainer, source, name):
    # type: (Any, Any, str) -> None
    state = trainer.restore_from_checkpoint(name)
    if SOURCE not in state:
        raise RuntimeError(
            "%s was not saved by a training session, so it lacks the source's position" % name
        )
    source.restore_from_checkpoint(state[SOURCE])


def to_go_on_from(name):
    # type: (str) -> Optional[str]
    """That is the plain name, or else the highest number that preserve_all has put after it."""
    folder, start = os.path.split(name)
    folder = folder or os.curdir
    try:
        os.makedirs(folder)
    except OSError as error:
        if error.errno != errno.EEXIST:
            raise
    drafts.complete(folder)
    if os.path.exists(name):
        return name
    endings = [each[len(start) :] for each in os.listdir(folder) if each.startswith(start)]
    numbers = [x for x in endings if re.match("[0-9]+$", x) and os.path.exists(name + x + ".ckp")]
    return name + max(numbers, key=int) if numbers else None
