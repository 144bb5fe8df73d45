"""Workers that train together agree on where they are. See also native/takeovers/workers.cpp."""

import ctypes
import weakref

import _cntk_py
import cntk
import numpy
from cntk import cntk_py

from .native_code import LIBRARY, pointer_to

MYPY = False
if MYPY:
    from typing import Any, List

# A trainer hands its learners out in new Python objects. The first ones are found by their address.
_distributed = weakref.WeakValueDictionary()  # type: Any


def _address_of(learner):
    # type: (Any) -> Any
    return ctypes.c_void_p.from_address(int(learner.this)).value


def new_learner(original, communicator, local, *arguments):
    # type: (Any, Any, Any, Any) -> Any
    learner = original(communicator, local, *arguments)
    vars(learner)["_local"] = local
    _distributed[_address_of(learner)] = learner
    return learner


def new_block_learner(original, *arguments):
    # type: (Any, Any) -> Any
    learner = new_learner(original, *arguments)
    vars(learner)["_has_blocks"] = True
    return learner


def local_learner(learner):
    # type: (Any) -> Any
    """Gives the learner inside a distributed one, which has the schedules and their counts."""
    return vars(_distributed.get(_address_of(learner), learner)).get("_local", learner)


def new_trainer(original, model, loss, metric, learners, *arguments):
    # type: (Any, Any, Any, Any, Any, Any) -> Any
    trainer = original(model, loss, metric, learners, *arguments)
    learners = [_distributed.get(_address_of(each), each) for each in learners]
    vars(trainer)["_learners"] = learners
    if "_local" in vars(learners[0]) and not any("_has_blocks" in vars(x) for x in learners):
        communicator = learners[0].get_communicator()
        if len(cntk_py.DistributedCommunicator.workers(communicator)) > 1:
            vars(trainer)["_in_step_with"] = communicator
    return trainer


def learners_of(trainer):
    # type: (Any) -> List[Any]
    return list(vars(trainer).get("_learners") or trainer.parameter_learners)


def with_blocks(trainer):
    # type: (Any) -> Any
    """Gives its learner with block momentum, or None."""
    return next((each for each in learners_of(trainer) if "_has_blocks" in vars(each)), None)


def added_up(communicator, number):
    # type: (Any, float) -> float
    """Every worker must call it."""
    view = cntk.NDArrayView.from_dense(numpy.array([number], float), cntk.cpu())
    communicator.aggregate_in_place([view], cntk_py.DistributedCommunicator.workers(communicator))
    return float(view.asarray()[0])


def meet(learner):
    # type: (Any) -> None
    """Between the ends of blocks, each worker counts only its own samples."""
    LIBRARY.cntk_env_meet.restype = ctypes.c_bool
    if not LIBRARY.cntk_env_meet(pointer_to(learner)):
        raise RuntimeError("the workers could not reach each other")


def agreeing_on_sweeps(original, trainer, values, ends_a_sweep, *arguments):
    # type: (Any, Any, Any, bool, Any) -> Any
    """A worker with no data cannot tell when a sweep ends, and would take other rates."""
    communicator = vars(trainer).get("_in_step_with")
    if communicator:
        after = vars(trainer)["_learners"][0].parallelization_after()
        if cntk_py.Trainer.total_number_of_samples_seen(trainer) >= after:
            ends_a_sweep = added_up(communicator, bool(values and ends_a_sweep)) > 0
    return original(trainer, values, ends_a_sweep, *arguments)


def agreeing_on_minibatches(original, trainer, minibatches, *arguments):
    # type: (Any, Any, Any, Any) -> Any
    if "_in_step_with" not in vars(trainer):
        return original(trainer, minibatches, *arguments)
    ends_a_sweep = any(each.sweep_end for each in minibatches.values())
    return _cntk_py.Trainer_train_minibatch(
        trainer, values_of(minibatches), ends_a_sweep, *arguments
    )


def values_of(minibatches):
    # type: (Any) -> Any
    """A worker that gets no rows gets minibatches with no values."""
    values = {key: _cntk_py.MinibatchData_data_get(each) for key, each in minibatches.items()}
    return {} if any(each is None for each in values.values()) else values
