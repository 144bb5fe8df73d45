"""One pass of a training session over its data for validation or for the test."""

import functools
import operator

import _cntk_py
import cntk
from cntk import cntk_py

from . import feeding, threads, workers

MYPY = False
if MYPY:
    from typing import Any, Tuple

_test = functools.partial(threads.in_turn, lambda *given: _cntk_py.Evaluator_test_minibatch(*given))


def _samples_in(value, variable):
    # type: (Any, Any) -> int
    sizes = cntk_py.Value.shape(value).dimensions()
    dynamic = sizes[: len(sizes) - len(variable.shape)]
    return int(functools.reduce(operator.mul, dynamic, 1) - value.masked_count())


def _count(trainer, values, device):
    # type: (Any, Any, Any) -> int
    """CNTK tells only a minibatch's average. It counts the metric's steps, or its operand's."""
    metric = trainer.evaluation_function
    counted = metric.output if metric.output.dynamic_axes else metric.root_function.inputs[0]
    if not counted.dynamic_axes:
        return 1
    for variable, value in values.items():
        if variable.dynamic_axes == counted.dynamic_axes:
            return _samples_in(value, variable)
    function = vars(trainer).get("_counted")
    if function is None:  # it has an axis of its own
        function = vars(trainer)["_counted"] = cntk.combine(counted)
    given = {each: values[each] for each in function.arguments}
    return _samples_in(function.eval(given, device=device, as_numpy=False), counted)


def test(trainer, source, streams, sizes, most_samples, team, device):
    # type: (Any, Any, Any, Any, int, Any, Any) -> Tuple[float, int, int]
    """Gives the metric's average, and the numbers of samples and minibatches."""
    total, samples, minibatches = 0.0, 0, 0
    while True:
        size = min(sizes[samples], max(0, most_samples - samples))
        values = workers.values_of(
            feeding.next_minibatch(source, streams, size, team.place, device)
        )
        average = _test(trainer, values, device, team.is_several)
        count = _count(trainer, values, device) if values else 0
        if team.is_several:
            count = int(workers.added_up(team.communicator, count))
        if count == 0:
            return total / samples if samples else float("nan"), samples, minibatches
        total, samples, minibatches = total + average * count, samples + count, minibatches + 1
