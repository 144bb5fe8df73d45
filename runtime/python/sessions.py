"""A training session is a plain loop, and runs here in place of CNTK's.

CNTK's own loop sets its source back at each validation, which loses truncated sequences, and turns
every exception into another. It also passes by all that mends a source, a step or a save.
"""

import collections
import os
import sys

import _cntk_py
import cntk
import numpy
from cntk import cntk_py

from . import feeding, generators, learners, paths, session_files, threads, validation, workers

MYPY = False
if MYPY:
    from typing import Any, List

# Each has the arguments of CNTK's constructor of that name, in their order.
Session = collections.namedtuple(
    "Session",
    "trainer source sizes streams most_samples frequency unit checkpoints validation test",
)
Checkpoints = collections.namedtuple("Checkpoints", "name frequency unit restores preserves_all")
Validation = collections.namedtuple(
    "Validation", "source sizes frequency unit most_samples streams"
)
Test = collections.namedtuple("Test", "source sizes streams")
UNITS = [cntk_py.DataUnit_Sample, cntk_py.DataUnit_Minibatch, cntk_py.DataUnit_Sweep]


def keeping_the_settings(original, self, *arguments):
    # type: (Any, Any, Any) -> None
    """CNTK's objects do not hand them out again."""
    original(self, *arguments)
    vars(self)["_settings"] = arguments


def _settings_of(owner, kind):
    # type: (Any, Any) -> Any
    given = vars(owner)["_settings"]
    return kind(*(given + (None,) * (len(kind._fields) - len(given))))


def _require_an_answer(callback, goes_on):
    # type: (str, Any) -> bool
    if not isinstance(goes_on, (bool, numpy.bool_)):
        raise RuntimeError(
            "%s must return True to go on or False to stop, not %r" % (callback, goes_on)
        )
    return bool(goes_on)


class Team(object):
    """This process among those that train together."""

    def __init__(self, trainer):
        # type: (Any) -> None
        self.place, self.alone_until, self.size_factor = (1, 0), 0, 1
        self.communicator = None  # type: Any
        for learner in workers.learners_of(trainer):
            if isinstance(learner, cntk_py.DistributedLearner):
                self.communicator = learner.get_communicator()
                count = len(cntk_py.DistributedCommunicator.workers(self.communicator))
                own = cntk_py.DistributedCommunicator.current_worker(self.communicator)
                self.place, self.alone_until = (
                    (count, own.m_global_rank),
                    learner.parallelization_after(),
                )
                self.size_factor = learner.minibatch_size_scale_factor()
        self.is_several = self.place[0] > 1
        self.block_learner = workers.with_blocks(trainer) if self.is_several else None


class Duty(object):
    """Something to do whenever a count passes a multiple of the frequency."""

    def __init__(self, action, frequency, unit):
        # type: (Any, int, int) -> None
        """The action is a method of Run. It returns whether to go on."""
        self.action, self.frequency, self.unit = action, frequency, unit
        self.index, self.last_count = 0, 0


class Run(object):
    def __init__(self, session):
        # type: (Any) -> None
        self.session, self.given = session, _settings_of(session, Session)
        self.trainer, self.source = self.given.trainer, self.given.source
        self.checkpoints = _settings_of(self.given.checkpoints, Checkpoints)
        self.validation = _settings_of(self.given.validation, Validation)
        self.test = _settings_of(self.given.test, Test)
        self.name, self.team = paths.for_python(self.checkpoints.name), Team(self.trainer)
        self.saved_samples = self.device = None  # type: Any
        duties = [
            Duty(Run.save, self.checkpoints.frequency, self.checkpoints.unit),
            Duty(Run.summarize, self.given.frequency, self.given.unit),
            Duty(Run.validate, self.validation.frequency, self.validation.unit),
        ]
        duties = [each for each in duties if each.frequency]
        self.duties = vars(session).setdefault("_duties", duties)  # type: List[Duty]

    def samples(self):
        # type: () -> int
        return int(_cntk_py.Trainer_total_number_of_samples_seen(self.trainer))

    def count(self, unit):
        # type: (int) -> int
        """A distributed learner counts only samples, and leaves the rest to the one inside it."""
        if unit == cntk_py.DataUnit_Sample:
            return self.samples()
        first = workers.local_learner(workers.learners_of(self.trainer)[0])
        return learners.counts_of(first)[UNITS.index(unit)]

    def require_sound_settings(self):
        # type: () -> None
        if self.given.most_samples >= sys.maxsize and self.source.is_infinite():
            feeding.require_an_end(self.source, "Train")
        validation = self.validation
        if validation.source and validation.frequency and validation.most_samples >= sys.maxsize:
            feeding.require_an_end(validation.source, "Cross validation")
        if self.test.source:
            feeding.require_an_end(self.test.source, "Test")
        if self.team.block_learner and any(x.unit != cntk_py.DataUnit_Sample for x in self.duties):
            raise ValueError(
                "with block momentum each worker has minibatches and sweeps of its own, "
                "so a session's frequencies must be in samples"
            )

    def restore(self, name):
        # type: (str) -> None
        session_files.restore(self.trainer, self.source, name)
        self.saved_samples = self.samples()
        for duty in self.duties:
            duty.index = self.count(duty.unit) // duty.frequency
            duty.last_count = duty.index * duty.frequency

    def save(self, index):
        # type: (int) -> bool
        ending = str(index) if self.checkpoints.preserves_all else ""
        session_files.save(self.trainer, self.source, self.name + ending)
        self.saved_samples = self.samples()
        self.session.on_checkpoint_end(index)
        cntk_py.enable_profiler()  # one that has been started leaves the first stretch out
        return True

    def summarize(self, index):
        # type: (int) -> bool
        threads.between_steps(_cntk_py.Trainer_summarize_training_progress, self.trainer)
        return True

    def measure(self, settings, most_samples):
        # type: (Any, int) -> Any
        streams = settings.streams or self.given.streams
        return validation.test(
            self.trainer,
            settings.source,
            streams,
            settings.sizes,
            most_samples,
            self.team,
            self.device,
        )

    def validate(self, index):
        # type: (int) -> bool
        """The validation or its callback may read from the source of the training."""
        position, held_out = dict(feeding.state_of(self.source)), self.validation.source
        result = 0.0, 0, 0
        if held_out:
            start = dict(feeding.state_of(held_out))
            result = self.measure(self.validation, self.validation.most_samples)
            held_out.restore_from_checkpoint(start)
            self.trainer.summarize_test_progress()
            generators.set_back(self.trainer)
        goes_on = self.session.on_cross_validation_end(index, *result)
        if dict(feeding.state_of(self.source)) != position:
            self.source.restore_from_checkpoint(position)
        return _require_an_answer("the callback of a cross-validation", goes_on)

    def step(self, most_samples):
        # type: (int) -> bool
        is_alone = self.samples() < self.team.alone_until
        size = _cntk_py.TrainingSession_get_minibatch_size(self.session)
        size = min(size * (1 if is_alone else self.team.size_factor), most_samples)
        place = (1, 0) if is_alone else self.team.place
        batch = feeding.next_minibatch(self.source, self.given.streams, size, place, self.device)
        train = _cntk_py.Trainer_train_minibatch_overload_for_minibatchdata
        return bool(threads.between_steps(train, self.trainer, batch, self.device))

    def is_due(self, duty):
        # type: (Duty) -> bool
        return self.count(duty.unit) // duty.frequency != duty.index

    def do_what_is_due(self):
        # type: () -> bool
        goes_on = True
        if self.team.block_learner and any(map(self.is_due, self.duties)):
            workers.meet(self.team.block_learner)
        for duty in filter(self.is_due, self.duties):
            count = self.count(duty.unit)
            goes_on &= duty.action(self, duty.index)
            duty.index, duty.last_count = count // duty.frequency, count
        return goes_on

    def finish(self, has_trained):
        # type: (bool) -> None
        for duty in self.duties if has_trained else []:
            count = self.count(duty.unit)
            is_unsaved = duty.action == Run.save and self.saved_samples != self.samples()
            if is_unsaved or (count % duty.frequency and count != duty.last_count):
                duty.action(self, duty.index)
        is_numbered = self.checkpoints.frequency and self.checkpoints.preserves_all
        if is_numbered and (has_trained or not os.path.exists(self.name)):
            session_files.save(self.trainer, self.source, self.name)
        if self.test.source:
            self.measure(self.test, sys.maxsize)
            self.trainer.summarize_test_progress()

    def train(self, device):
        # type: (Any) -> None
        self.device, restored = device, 0
        self.require_sound_settings()
        if self.checkpoints.restores and self.name:
            name = session_files.to_go_on_from(self.name)
            if name:
                sys.stderr.write("Restoring training session from the checkpoint %r\n" % name)
                self.restore(name)
            restored = self.samples()
        is_learning = is_wanted = True
        while is_learning:  # a worker that has stopped still joins in the others' steps
            is_learning = self.step(max(0, self.given.most_samples - self.samples()) * is_wanted)
            is_wanted &= _require_an_answer("on_minibatch_end", self.session.on_minibatch_end())
            is_wanted &= self.do_what_is_due()
        self.finish(self.samples() != restored)


def train(original, self, device=None):
    # type: (Any, Any, Any) -> None
    Run(self).train(device or cntk.use_default_device())


def restore(original, self, name):
    # type: (Any, Any, Any) -> None
    Run(self).restore(paths.for_python(name))
