"""Finds the releases of CNTK in which a file could have run."""

import ast
import builtins
from collections.abc import Iterator

from cntk_env.modernizing import releases
from cntk_env.modernizing.arguments import parameters_given
from cntk_env.modernizing.releases import ALL, MODULE, within
from cntk_env.modernizing.sources import ANY_NAME, Source

LEARNERS = {
    "sgd",
    "momentum_sgd",
    "nesterov",
    "adagrad",
    "fsadagrad",
    "adam_sgd",
    "adam",
    "rmsprop",
}
OTHER_LEARNERS = {"adadelta", "universal", "model_averaging_distributed_learner"}
DISTRIBUTED = {"data_parallel_distributed_learner", "block_momentum_distributed_learner"}
SCHEDULES = {"learning_rate_schedule", "training_parameter_schedule", "momentum_schedule"}
SCHEDULES |= {"momentum_as_time_constant_schedule", "momentum_schedule_per_sample"}
WITH_PLAIN_RATES = within("beta 1 to beta 3, 2.7 to 2.7")
WITH_LISTS_TO_SPLICE = within("beta 1 to beta 10")


def is_plain(source: Source, node: ast.expr) -> bool:
    """Tells whether it is certainly a number or a list, and so no schedule."""
    plain = ast.Constant | ast.List | ast.BinOp | ast.ListComp
    return all(isinstance(value, plain) for value in source.scopes.values_of(node))


def is_listed(source: Source, node: ast.expr) -> bool:
    listed = ast.List | ast.Tuple | ast.ListComp
    return all(isinstance(value, listed) for value in source.scopes.values_of(node))


def _is_a_learner(source: Source, node: ast.expr, release: int) -> bool:
    values = source.scopes.values_of(node)
    inner = [each for x in values for each in (x.elts if isinstance(x, ast.List) else [x]) if each]
    return any(source.called_for(each, release) & (LEARNERS | DISTRIBUTED) for each in inner)


def _is_a_unit(source: Source, node: ast.expr) -> bool:
    names = (getattr(value, "attr", None) for value in source.scopes.values_of(node))
    return all(name in ("sample", "minibatch") for name in names)


def _suits(source: Source, thing: str, given: dict[str, ast.expr], release: int) -> bool:
    """Some calls fit the parameters of every release, though their values do not."""
    if thing == "Trainer":
        learners = given.pop("parameter_learners")
        made_by = source.called_for(learners, release) - {None}
        is_another_thing = made_by and not made_by & (LEARNERS | DISTRIBUTED | OTHER_LEARNERS)
        return not is_another_thing and not any(
            _is_a_learner(source, x, release) for x in given.values()
        )
    if thing == "splice" and release not in WITH_LISTS_TO_SPLICE:
        return not any(is_listed(source, node) for name, node in given.items() if name[0] == "*")
    if thing == "transpose" and "perm" in given:
        return not isinstance(given["perm"], ast.Constant | ast.UnaryOp)
    if thing in SCHEDULES:
        units = {name for name, node in given.items() if _is_a_unit(source, node)}
        return units <= {"unit"} and not ("unit" in given and is_plain(source, given["unit"]))
    if thing in LEARNERS and "lr" in given and is_plain(source, given["lr"]):
        return release in WITH_PLAIN_RATES
    return True


def _works(source: Source, reference: ast.Name | ast.Attribute, release: int) -> bool:
    thing, call = source.thing(reference, release), source.call_of(reference)
    if not thing:
        if not isinstance(reference, ast.Name):
            return False
        others = source.table(release)
        return hasattr(builtins, reference.id) or reference.id in others or ANY_NAME in others
    signature = releases.signature_of(release, thing)
    if not call or not signature or thing.startswith(MODULE):
        return not (call and thing.startswith(MODULE))
    try:
        names = parameters_given(call, signature)
    except TypeError:
        return False
    values = [*call.args, *(each.value for each in call.keywords)]
    return not names or _suits(source, thing, dict(zip(names, values, strict=True)), release)


def of_reference(source: Source, reference: ast.Name | ast.Attribute) -> frozenset[int]:
    return frozenset(release for release in ALL if _works(source, reference, release))


def _each_piece(source: Source) -> Iterator[frozenset[int]]:
    for statement, listed in source.imports.items():
        if not source.scopes.is_for_some_releases(statement):
            yield from (frozenset(filter(each.exists_in, ALL)) for each in listed)
    yield from (of_reference(source, reference) for reference in source.references)


def of_file(source: Source) -> frozenset[int]:
    """A line that works in no release says nothing."""
    return ALL.intersection(*filter(None, _each_piece(source)))
