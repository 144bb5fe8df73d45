"""A learner follows the schedule that it is given, and leaves that as it was.

native/takeovers/schedules.cpp lets it pass a rate of 0.
"""

import cntk
from cntk import cntk_py

from . import workers

MYPY = False
if MYPY:
    from typing import Any

Schedule = cntk_py.training_double_parameter_schedule
UNIT_GAIN = 3  # its place among the arguments of a learner with momentum
# A learner's options are never saved. This one notes use_mean_gradient=True.
RATES_ARE_FOR_MINIBATCHES = "RatesAreForMinibatches"
HAS_A_UNIT = "is_minibatch_size_explicitly_specified"


def _copy(given):
    # type: (Any) -> Any
    if not isinstance(given, Schedule):
        return given
    copy = Schedule(given)
    vars(copy)[HAS_A_UNIT] = vars(given).get(HAS_A_UNIT, False)
    return copy


def on_a_copy(original, schedule, *arguments):
    # type: (Any, Any, Any) -> Any
    """CNTK writes one learner's minibatch size into the schedule, which others may share."""
    return original(_copy(schedule), *arguments)


def noting_the_mean_gradient(original, uses_the_mean, *arguments):
    # type: (Any, Any, Any) -> Any
    schedule, minibatch_size = original(uses_the_mean, *arguments)
    vars(schedule)["_uses_the_mean"] = bool(uses_the_mean)
    return schedule, minibatch_size


def new_learner(original, parameters, schedule, *arguments):
    # type: (Any, Any, Any, Any) -> Any
    learner = original(parameters, schedule, *arguments)
    if vars(schedule).get("_uses_the_mean"):
        learner._options()[RATES_ARE_FOR_MINIBATCHES] = True
    return learner


def with_the_default_gain(original, *arguments, **options):
    # type: (Any, Any, Any) -> Any
    """CNTK looks the default up only once, as it is imported."""
    if len(arguments) <= UNIT_GAIN:
        options.setdefault("unit_gain", cntk.default_unit_gain_value())
    return original(*arguments, **options)


def reset_a_copy(original, self, learning_rate):
    # type: (Any, Any, Any) -> Any
    return original(self, _copy(learning_rate))


def reset_with_its_unit(original, learner, schedule):
    # type: (Any, Any, Any) -> None
    """A schedule that names no unit takes the learner's, or else that of the earlier schedule."""
    original(learner, schedule)
    local = workers.local_learner(learner)
    is_for_minibatches = RATES_ARE_FOR_MINIBATCHES in local._options().keys()  # noqa: SIM118
    if vars(schedule).get(HAS_A_UNIT):
        size = schedule.minibatch_size
        local._learning_rate_schedule.minibatch_size = (
            0 if is_for_minibatches and size == 1 else size
        )
    elif local.minibatch_size:
        local._learning_rate_schedule.minibatch_size = local.minibatch_size
