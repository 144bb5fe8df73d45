"""A run that is validated, interrupted or resumed ends with the weights of an unbroken loop."""

import ctypes
import os
import shutil
import signal
import sys
import tempfile
from contextlib import contextmanager

import cntk
import numpy
from checks import require_close
from cntk import layers
from mend_rows import refusal
from rows import long_row, pick, row
from runs import SOURCES, Run
from schedule_rows import Descent

SAMPLE, MINIBATCH, SWEEP = cntk.DataUnit.sample, cntk.DataUnit.minibatch, cntk.DataUnit.sweep


@contextmanager
def new_folder():
    folder = tempfile.mkdtemp()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=os.name == "nt")  # there, a reader holds its file


def any_frequency(random):
    return pick(random, 17, (25, SAMPLE), (3, MINIBATCH), (1, SWEEP))


class Interruption(Exception):
    pass


class Writer(cntk.logging.ProgressPrinter):
    """It calls a function after that many steps, and keeps the results of tests."""

    def __init__(self, steps=None, action=None):
        cntk.logging.ProgressPrinter.__init__(self, freq=1, log_to_file=os.devnull)
        self.steps, self.action, self.tests = steps, action, []

    def on_write_training_update(self, samples, updates, *_):
        if updates[1] == self.steps:
            self.action()

    def on_write_test_summary(self, samples, updates, summaries, metric, milliseconds):
        self.tests.append((metric / samples, samples))


def raised_by(action):
    try:
        action()
    except BaseException as error:
        return error
    return None


def interrupt():
    raise Interruption


def add_rows(kind):
    def resumed(random):
        seed, frequency = random.randint(10**6), any_frequency(random)
        preserves_all, validates = pick(random, False, True), any_frequency(random)
        with new_folder() as folder:
            right, name = (
                Run(seed, kind, folder).in_a_plain_loop(),
                os.path.join(folder, "a", "run"),
            )
            for steps in (random.randint(1, 9), random.randint(1, 9), None, None):
                run = Run(seed, kind, folder, [Writer(steps, interrupt)])
                held_out = run.new_source(pick(random, "text", "truncated text"), 1)
                session = run.session(
                    progress_frequency=any_frequency(random),
                    checkpoint_config=cntk.CheckpointConfig(
                        name, frequency, preserve_all=preserves_all
                    ),
                    cv_config=cntk.CrossValidationConfig(
                        held_out, validates, 6, model_inputs_to_streams={run.x: held_out["x"]}
                    ),
                )
                error = raised_by(session.train)
                assert error is None or (steps and isinstance(error, Interruption)), error
            require_close("the weights", run.weights(), right, 0)
            saved = cntk.combine(cntk.load_model(name).outputs[0])
            require_close("the saved weights", run.weights(saved), run.weights(run.model), 0)

    def resumed_by_hand(random):
        seed = random.randint(10**6)
        with new_folder() as folder:
            right, name = Run(seed, kind, folder).in_a_plain_loop(), os.path.join(folder, "run")
            run = Run(seed, kind, folder)
            for _ in range(2):
                for _ in range(random.randint(5)):
                    run.step()
                run.trainer.save_checkpoint(name, {"source": run.source.get_checkpoint_state()})
                run = Run(seed, kind, folder)
                state = run.trainer.restore_from_checkpoint(name)
                assert list(state.keys()) == ["source"]
                run.source.restore_from_checkpoint(state["source"])
            require_close("the weights", run.in_a_plain_loop(), right, 0)

    for function in (resumed, resumed_by_hand):
        function.__name__ += "_on_" + kind.replace(" ", "_")
        long_row("training_session", "TrainingSession", "CheckpointConfig", "DataUnit")(function)


for each in SOURCES:
    add_rows(each)


class Sums(object):
    """Each step of a sequence lowers the weight by 1. The metric is the step's own number."""

    def __init__(self, random, writer=None):
        self.x, self.weight = cntk.sequence.input_variable(1), cntk.parameter(1, 0)
        self.loss = cntk.reduce_sum(self.weight + 0 * self.x)
        self.sequences = [random.uniform(size=(n, 1)).astype("f") for n in random.randint(1, 5, 9)]
        self.steps = sum(map(len, self.sequences))
        self.learner, self.writer = cntk.sgd([self.weight], 1, minibatch_size=1), writer or Writer()

    def source(self, most_samples=cntk.io.INFINITELY_REPEAT):
        typed = self.sequences, layers.typing.Sequence[layers.typing.Tensor[1]]
        return cntk.io.MinibatchSourceFromData({"x": typed}, most_samples)

    def session(self, sweeps, metric=None, source=None, **options):
        criterion = self.loss, self.x + 0 if metric is None else metric
        self.trainer = cntk.Trainer(None, criterion, self.learner, self.writer)
        source = source or self.source()
        options["max_samples"] = sweeps * self.steps
        return cntk.training_session(self.trainer, source, 4, {self.x: source["x"]}, **options)


@row("CrossValidationConfig", "TestConfig", "minibatch_size_schedule")
def with_their_averages(random):
    sums, calls = Sums(random), []
    metric, values = pick(
        random,
        (sums.x + 0, numpy.concatenate(sums.sequences)),
        (cntk.sequence.last(sums.x), [each[-1] for each in sums.sequences]),
        (cntk.sequence.slice(sums.x, 0, 1) + 0, [each[0] for each in sums.sequences]),
        (cntk.sequence.gather(sums.x, cntk.greater(sums.x, -1)), numpy.concatenate(sums.sequences)),
    )
    size = pick(random, 5, cntk.minibatch_size_schedule([4, 9], 8))

    def options():
        source = sums.source(sums.steps)
        return pick(
            random,
            {"minibatch_source": (sums.sequences,), "criterion": sums.loss, "minibatch_size": size},
            {"source": source, "model_inputs_to_streams": {sums.x: source["x"]}, "mb_size": size},
        )

    def note(*result):
        calls.append(result)
        return len(calls) < 2

    validation = cntk.CrossValidationConfig(frequency=(1, SWEEP), callback=note, **options())
    sums.session(9, metric, cv_config=validation, test_config=cntk.TestConfig(**options())).train(
        cntk.cpu()
    )
    assert sums.weight.value[0] == -2 * sums.steps  # the callback has stopped it
    assert [(call[0], call[2]) for call in calls] == [(0, len(values)), (1, len(values))]
    require_close("the averages", [call[1] for call in calls], [numpy.mean(values)] * 2, 1e-6)
    require_close("the tests", sums.writer.tests, [(numpy.mean(values), len(values))] * 3, 1e-6)


@row("CrossValidationConfig", "TestConfig")
def on_an_endless_source(random):
    sums, calls = Sums(random), []
    source = sums.source()
    for options in (
        {"cv_config": cntk.CrossValidationConfig(source, 5)},
        {"test_config": cntk.TestConfig(source)},
    ):
        assert "limited number of samples" in refusal(sums.session(1, **options).train)
    assert "limited number of samples" in refusal(
        lambda: sums.loss.test(source, streams=[source["x"]])
    )
    assert sums.weight.value[0] == 0
    # With a limit, it may even be the source of the training.
    limited = cntk.CrossValidationConfig(
        source, 5, 50, lambda *given: not calls.append(given[2]), sums.steps
    )
    sums.session(2, source=source, cv_config=limited).train()
    assert sums.weight.value[0] == -2 * sums.steps and set(calls) == {sums.steps}


@row("CheckpointConfig")
def when_a_finished_run_goes_on(random):
    seed, frequency = random.randint(10**6), pick(random, None, any_frequency(random))
    preserves_all = pick(random, False, True)
    with new_folder() as folder:
        name = os.path.join(folder, "run")
        for sweeps, restores in ((1, True), (3, True), (2, False)):
            sums = Sums(numpy.random.RandomState(seed))
            config = cntk.CheckpointConfig(name, frequency, restores, preserves_all)
            sums.session(sweeps, checkpoint_config=config).train()
            assert cntk.load_model(name).parameters[0].value[0] == -sweeps * sums.steps
        sums = Sums(numpy.random.RandomState(seed))
        session = sums.session(4)
        session.restore_from_checkpoint(name)
        session.train()
        assert sums.weight.value[0] == -4 * sums.steps


@row("training_session", "io.UserMinibatchSource")
def with_an_error_in_the_users_code(random):
    def fail(*_):
        raise KeyError("mine")

    def press_ctrl_c(*_):
        pythons_own = "msvcr90" if sys.version_info[0] == 2 else "ucrtbase"
        getattr(ctypes.CDLL(pythons_own if os.name == "nt" else None), "raise")(int(signal.SIGINT))
        return True

    signal.signal(signal.SIGINT, signal.default_int_handler)
    action, kind = pick(random, (fail, KeyError), (press_ctrl_c, KeyboardInterrupt))
    sums = Sums(random)
    validation = cntk.CrossValidationConfig(frequency=5, callback=action)
    assert type(raised_by(sums.session(2, cv_config=validation).train)) is kind
    assert type(raised_by(Sums(random, Writer(2, action)).session(2).train)) is kind
    source = sums.source()
    source.next_minibatch = action
    assert type(raised_by(sums.session(9, source=source).train)) is kind
    sums.learner = Descent([sums.weight], cntk.learning_parameter_schedule(1))
    sums.learner.update = action
    assert type(raised_by(sums.session(2).train)) is kind
    silent = cntk.CrossValidationConfig(frequency=5, callback=lambda *_: None)
    assert "True to go on" in str(raised_by(Sums(random).session(2, cv_config=silent).train))


@row("UserLearner")
def with_a_state_of_its_own(random):
    class Counting(Descent):
        def update(self, *given):
            self.steps = getattr(self, "steps", 0) + 1
            return Descent.update(self, *given)

    class Saving(Counting):
        def create_checkpoint(self):
            return cntk.internal.utils._py_dict_to_cntk_dict({"steps": self.steps})

        def restore_from_checkpoint(self, checkpoint):
            self.steps = checkpoint["steps"]

    for kind in (Counting, Saving):
        sums = Sums(random)
        sums.learner = kind([sums.weight], cntk.learning_parameter_schedule(1))
        with new_folder() as folder:
            name = os.path.join(folder, "run")
            sums.session(1, checkpoint_config=cntk.CheckpointConfig(name)).train()
            steps, sums.learner.steps = sums.learner.steps, 0
            error = raised_by(lambda: sums.trainer.restore_from_checkpoint(name))  # noqa: B023
        assert sums.learner.steps == steps if kind is Saving else "lacks its steps" in str(error), (
            error
        )
