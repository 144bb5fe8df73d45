"""Writes a call of one of CNTK's things as 2.7 needs it."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass

from cntk_env.modernizing import changes, evidence, releases
from cntk_env.modernizing.arguments import Argument, Call
from cntk_env.modernizing.changes import NeedsAPerson
from cntk_env.modernizing.releases import LATEST, within
from cntk_env.modernizing.sources import Source

WITH_RATES_BY_SAMPLE = within("beta 1 to beta 3")
WITH_A_SEQUENCE_AXIS = within("beta 1 to rc 2")


@dataclass
class Job:
    """One call, on the assumption that it was written for that release."""

    source: Source
    call: Call
    release: int
    possible: frozenset[int]  # all that it may have been written for
    thing: str  # what it calls
    spell: Callable[[str], str]  # writes a text's `cntk.` as this file does
    successor: str
    form: str | None = None  # the whole new expression, if it is no call of the successor
    remark: str | None = None  # what a person must do beside our change

    def literal(self, argument: Argument | None, default: object = None) -> object:
        if not argument:
            return default
        try:
            return ast.literal_eval(argument.text)
        except (ValueError, SyntaxError):
            raise NeedsAPerson(f"what takes its place depends on its {argument.name}") from None

    def wrap(self, argument: Argument, form: str) -> None:
        argument.text = self.spell(form).format(argument.text)

    def made_by(self, argument: Argument) -> set[str | None]:
        return self.source.called_for(argument.node, self.release) if argument.node else set()


def as_operand(argument: Argument) -> str:
    is_simple = isinstance(argument.node, ast.Name | ast.Attribute | ast.Call | ast.Subscript)
    return (
        argument.text
        if is_simple or isinstance(argument.node, ast.List | ast.Tuple)
        else f"({argument.text})"
    )


def _input(job: Job) -> None:
    """Every input had a sequence axis, unless it was given other axes."""
    if job.release in WITH_A_SEQUENCE_AXIS and not job.call.get("dynamic_axes"):
        job.successor = "sequence.input_variable"


def _trainer(job: Job) -> None:
    if loss := job.call.get("loss_function"):
        metric = job.call.take("eval_function")
        loss.name, loss.text = "criterion", f"({loss.text}, {metric.text if metric else None})"


def _learner(job: Job) -> None:
    """Until beta 3, a plain number was a rate or a momentum for each sample.

    Later betas took only schedules, and the calls that we put around a value leave those alone.
    """
    if job.thing == "adam_sgd" and not job.literal(job.call.take("low_memory"), True):
        job.successor = "adam"
    is_first = job.release == 0 or job.possible & WITH_RATES_BY_SAMPLE == {0}
    momentum = "as_time_constant_schedule" if is_first else "schedule_per_sample"
    forms = {"lr": "cntk.learning_rate_schedule({}, cntk.UnitType.sample)"}
    forms |= dict.fromkeys(["momentum", "variance_momentum"], f"cntk.momentum_{momentum}({{}})")
    for name, form in forms.items() if job.possible & WITH_RATES_BY_SAMPLE else ():
        if (argument := job.call.get(name)) and not job.made_by(argument) <= evidence.SCHEDULES:
            job.wrap(argument, form)


def _schedule(job: Job) -> None:
    """Until beta 8, a list had a value for each sample. Now it has one for each sweep."""
    values = job.call.arguments[0].node
    is_list = values and evidence.is_listed(job.source, values)
    if job.release in within("beta 1 to beta 8") and is_list and not job.call.get("epoch_size"):
        job.call.add("epoch_size", "1")
    if job.thing == "momentum_schedule" and job.release in WITH_RATES_BY_SAMPLE:
        unit = job.call.take("unit")
        if job.release == 0:
            job.successor = "momentum_as_time_constant_schedule"
        elif not unit or unit.text.endswith(".sample"):
            job.successor = "momentum_schedule_per_sample"
        elif not unit.text.endswith(".minibatch"):
            raise NeedsAPerson("what takes its place depends on its unit")


def _splice(job: Job) -> None:
    if job.release in evidence.WITH_LISTS_TO_SPLICE and (inputs := job.call.get("inputs")):
        if inputs is not job.call.arguments[0]:
            raise NeedsAPerson("its inputs must now come first, each as an argument")
        inputs.name, inputs.text = "*", "*" + as_operand(inputs)


def _combine(job: Job) -> None:
    if operands := job.call.get("operands"):
        operands.name = "*"


def _transpose(job: Job) -> None:
    if job.release in within("beta 1 to rc 2"):
        job.successor = "swapaxes"


def _one_hot(job: Job) -> None:
    if job.call.get("batch"):
        job.form = job.spell("cntk.Value.one_hot") + job.call.text_for(None)


def _crop(job: Job) -> None:
    kind, ratio = job.call.get("crop_type"), job.call.get("ratio")
    if job.release in within("beta 1 to beta 8"):
        if kind:
            kind.text = (
                re.sub(r"(?i)\brandom\b", "randomside", kind.text) if job.literal(kind) else ""
            )
        if ratio:
            ratio.name = "side_ratio"


def _without_workers(job: Job) -> None:
    for taken in map(job.call.take, ("distributed_after", "distributed_communicator")):
        if taken and not taken.text.endswith("INFINITELY_REPEAT"):
            job.remark = (
                "with several workers, give next_minibatch their number and this one's rank"
            )


def _source(job: Job) -> None:
    """Until beta 10, the window was counted in samples."""
    _without_workers(job)
    in_samples = job.literal(job.call.take("sample_based_randomization_window"), False)
    if window := job.call.get("randomization_window"):
        in_samples = in_samples or job.release in within("beta 1 to beta 10")
        window.name = "randomization_window_in_" + ("samples" if in_samples else "chunks")
        if in_samples:
            job.call.add("randomization_window_in_chunks", "0")


def _text_source(job: Job) -> None:
    path, streams = job.call.get("path"), job.call.take("stream_configs")
    if path and streams:
        stream = "cntk.io.StreamDef(s.m_stream_alias or s.m_stream_name, s.m_dim, s.m_is_sparse)"
        reader = job.spell(
            f"cntk.io.CTFDeserializer(%s, {{s.m_stream_name: {stream} for s in %s}})"
        )
        path.name, path.text = "deserializers", reader % (path.text, as_operand(streams))
    if size := job.call.get("epoch_size"):
        size.name = "max_samples"
    job.successor = "MinibatchSource"
    _without_workers(job)


def _printer(job: Job) -> None:
    if learner := job.call.get("distributed_learner"):
        learner.name, learner.text = "rank", job.spell("cntk.Communicator.rank()")


def _session(job: Job) -> None:
    if (printer := job.call.take("progress_printer")) and printer.text != "None":
        raise NeedsAPerson(f"give {printer.text} to the Trainer instead, as its progress_writers")
    saving = {"checkpoint_filename": "filename", "checkpoint_frequency": "frequency"}
    saving |= {"restore": "restore", "save_all_checkpoints": "preserve_all"}
    testing = {"cv_source": "minibatch_source", "cv_frequency": "frequency"}
    testing |= {"cv_mb_size_schedule": "minibatch_size"}
    configs = [("checkpoint_config", "CheckpointConfig", saving)]
    for name, kind, parts in [*configs, ("cv_config", "CrossValidationConfig", testing)]:
        is_wanted = job.call.get(next(iter(parts)))
        given = [f"{new}={x.text}" for old, new in parts.items() if (x := job.call.take(old))]
        if is_wanted:
            job.call.add(name, job.spell(f"cntk.{kind}") + f"({', '.join(given)})")


SPECIAL: dict[str, Callable[[Job], None]] = {
    **dict.fromkeys(evidence.LEARNERS, _learner),
    **dict.fromkeys(evidence.SCHEDULES, _schedule),
    "Input": _input,
    "input_variable": _input,
    "Trainer": _trainer,
    "ProgressPrinter": _printer,
    "splice": _splice,
    "combine": _combine,
    "transpose": _transpose,
    "one_hot": _one_hot,
    "ImageDeserializer.crop": _crop,
    "MinibatchSource": _source,
    "text_format_minibatch_source": _text_source,
    "training_session": _session,
}


def _apply_the_tables(job: Job) -> None:
    call, thing = job.call, job.thing
    now = releases.signature_of(LATEST, job.successor)
    for name in changes.table("needless").get(thing, []):
        call.take(name)
    for each in list(call.arguments):
        is_gone = not now or each.name not in now.names
        if is_gone and each.text in changes.table("harmless").get(each.name, []):
            call.take(each.name)
        elif is_gone:
            each.name = changes.table("renamed").get(thing, {}).get(each.name, each.name)
    for name, (span, value) in changes.table("defaults").get(thing, {}).items():
        if job.release in within(span) and not call.get(name):
            call.add(name, job.spell(value))


def translate(job: Job, name_for: Callable[[str], str]) -> str:
    """Gives the new expression. `name_for` gives the text by which the file reaches a thing."""
    _apply_the_tables(job)
    if form := changes.table("forms").get(job.thing):
        values = {
            x.name: as_operand(x) if f"{{{x.name}}}." in form else x.text
            for x in job.call.arguments
        }
        text, comments = job.spell(form).format(**values), job.call.comments()
        return f"({comments}{text})" if comments else text
    SPECIAL.get(job.thing, lambda _: None)(job)
    if job.form:
        return job.form
    return name_for(job.successor) + job.call.text_for(releases.signature_of(LATEST, job.successor))
