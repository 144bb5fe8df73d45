"""A UserLearner and a universal learner get the counts and the checkpoints that the others have."""

import ctypes

import cntk
from cntk import cntk_py

from .dictionaries import with_sizes
from .native_code import LIBRARY, pointer_to

MYPY = False
if MYPY:
    from typing import Any, Dict, List


def counting(original, self, gradients, samples, ends_a_sweep):
    # type: (Any, Any, Any, int, bool) -> Any
    goes_on = original(self, gradients, samples, ends_a_sweep)
    LIBRARY.cntk_env_count_step(
        pointer_to(self), ctypes.c_size_t(samples), ctypes.c_bool(ends_a_sweep)
    )
    return goes_on


def restore_nothing(self, checkpoint):
    # type: (Any, Any) -> None
    """Serves a UserLearner with no such method. restore_state checks that it needs none."""


def new_universal(original, parameters, gradients, update):
    # type: (Any, Any, Any, Any) -> Any
    """Its state is whatever else the update assigns to."""
    learner = original(parameters, gradients, update)
    assignments = cntk.logging.depth_first_search(
        cntk.combine(update), lambda each: getattr(each, "op_name", None) == "Assign"
    )
    targets, trained = [each.inputs[0] for each in assignments], {each.uid for each in parameters}
    vars(learner)["_state"] = [
        each.as_constant() if each.is_constant else each.as_parameter()
        for each in targets
        if (each.is_constant or each.is_parameter) and each.uid not in trained
    ]
    return learner


def counts_of(learner):
    # type: (Any) -> List[int]
    """Gives its samples, minibatches and sweeps."""
    return [
        cntk_py.Learner.total_number_of_samples_seen(learner),
        learner.total_number_of_minibatches_seen(),
        learner.total_number_of_sweeps_seen(),
    ]


def _attributes_of(learner):
    # type: (Any) -> List[str]
    return sorted(set(vars(learner)) - {"this", "as_numpy"})


def unsaved_state(learner):
    # type: (Any) -> Dict[str, Any]
    """Gives what CNTK's checkpoint leaves out."""
    if isinstance(learner, cntk.UserLearner):
        rates = dict(learner._learning_rate_schedule.serialize())
        return {"counts": counts_of(learner), "rates": rates, "attributes": _attributes_of(learner)}
    arrays = [each.value for each in vars(learner).get("_state", [])]
    return {"arrays": arrays} if arrays else {}


def restore_state(learner, state):
    # type: (Any, Dict[str, Any]) -> None
    if getattr(learner.restore_from_checkpoint, "__func__", None) is restore_nothing:
        lost = state.get("attributes") or _attributes_of(learner)
        if lost:
            raise NotImplementedError(
                "%s cannot be restored, since the checkpoint lacks its %s; give it the methods "
                "create_checkpoint and restore_from_checkpoint"
                % (type(learner).__name__, ", ".join(lost))
            )
    if "counts" in state:
        LIBRARY.cntk_env_set_counts(pointer_to(learner), (ctypes.c_size_t * 3)(*state["counts"]))
        rates = with_sizes(state["rates"])
        learner._learning_rate_schedule = cntk_py.training_double_parameter_schedule.deserialize(
            rates
        )
    for variable, array in zip(vars(learner).get("_state", []), state.get("arrays", [])):
        variable.value = array
