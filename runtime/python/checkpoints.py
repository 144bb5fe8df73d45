"""A trainer's checkpoint gets what CNTK leaves out, under one key beside the user's own state.

The key is there only if any of that is needed, and Microsoft's wheel passes over it. Format 1 has:

- "carried", the state of unfinished sequences, from truncation.py;
- "generators" and "rank", from generators.py;
- "learners", with a dictionary for each, from learners.py.
"""

import numpy
from cntk import cntk_py
from cntk.internal.utils import _py_dict_to_cntk_dict

from . import generators, learners, workers

MYPY = False
if MYPY:
    from typing import Any, List

KEY = "cntk-env"


def _local_learners(trainer):
    # type: (Any) -> List[Any]
    return [workers.local_learner(each) for each in workers.learners_of(trainer)]


def save(original, trainer, name, *given):
    # type: (Any, Any, Any, Any) -> None
    ours = generators.state_of(trainer)
    if len(vars(trainer).get("_carried", [])):
        ours["carried"] = vars(trainer)["_carried"]
    states = [learners.unsaved_state(each) for each in _local_learners(trainer)]
    if any(states):
        ours["learners"] = states
    state = cntk_py.Dictionary(*given)
    if ours:
        state.add(_py_dict_to_cntk_dict({KEY: dict(ours, format=1)}))
    original(trainer, name, state)


def restore(original, trainer, name):
    # type: (Any, Any, Any) -> Any
    state = original(trainer, name)
    ours = state.pop(KEY, {"format": 1})
    if ours["format"] != 1:
        raise ValueError("%s was saved by a later release of cntk-env; upgrade this one" % name)
    vars(trainer)["_carried"] = numpy.array(ours.get("carried", []), float)
    generators.restore(trainer, ours)
    for place, learner in enumerate(_local_learners(trainer)):
        learners.restore_state(learner, ours["learners"][place] if "learners" in ours else {})
    return state
