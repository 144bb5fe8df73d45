"""Brings an environment to this release's packages, with --full's or another CUDA's if asked."""

from collections.abc import Sequence
from dataclasses import replace

from cntk_env import environments, installers
from cntk_env.check import training
from cntk_env.environments import old_copies
from cntk_env.environments.base import Environment, is_unfinished
from cntk_env.errors import CntkEnvError
from cntk_env.installers.base import Change, Order, lacking
from cntk_env.state import clients
from cntk_env.state.home import Home, LockedHome
from cntk_env.system.progress import say, step
from cntk_env.upkeep.rehearsal import rehearsal_of


def _require_training(environment: Environment) -> None:
    """The CPU is asked, since a busy or broken card is no fault of the upgrade."""
    result = training.run(environment, "cpu")
    if result.status != "ok":
        raise CntkEnvError(f"the new packages do not train: {result.message}")


def _announce_others(before: Environment, after: Environment) -> None:
    def versions(environment: Environment) -> dict[str, str]:
        found = {each.name: each.version for each in environment.distributions}
        return found | {name: each.version for name, each in environment.packages.items()}

    new = versions(after)
    for name, old in versions(before).items():
        if "cntk" not in name and new.get(name, old) != old:
            say(f"The new packages need {name} {new[name]} in place of {old}.")


def _apply(home: LockedHome, environment: Environment, change: Change) -> None:
    try:
        with step(f"Upgrading {environment.prefix}"), rehearsal_of(home, environment) as rehearsal:
            change(rehearsal.path)
            _require_training(environments.at(rehearsal.path))
            _announce_others(environment, environments.at(rehearsal.path))
            rehearsal.carry_over()
    except CntkEnvError as error:
        raise CntkEnvError(f"{environment.prefix} was left as it was, since {error}") from None


def _require_our_stack(environment: Environment) -> None:
    if not environment.stack or environment.provider is not environment:
        raise CntkEnvError(
            f"{environment.prefix} does not hold our stack; `cntk-env create` makes one that does"
        )
    if is_unfinished(environment.prefix):
        raise CntkEnvError(f"{environment.prefix} is unfinished; run its `create` again")


def upgrade(
    environment: Environment,
    full: bool = False,
    cuda: str | None = None,
    keras: bool = False,
    more: Sequence[str] = (),
) -> Environment:
    """`more` has conda specs to add."""
    _require_our_stack(environment)
    with environment.locked(), Home.locate().locked() as home:
        environment = environments.at(environment.prefix)  # it may have changed while we waited
        _require_our_stack(environment)
        old_copies.clear(environment)
        variant = replace(environment.variant, cuda=cuda or environment.variant.cuda)
        if change := installers.of(environment).plan_upgrade(
            home, environment, Order(variant, full, full or keras), [*more]
        ):
            _apply(home, environment, change)
        else:
            say(f"{environment.prefix} is up to date.")
        # On Windows, pip's programs name their Python in a way that no copy could be corrected for.
        if specs := lacking(environments.at(environment.prefix), variant.pip_specs(full)):
            with step("Adding the tutorials' packages with pip"):
                clients.run_pip(home, environment.prefix, ["install", "--prefer-binary", *specs])
    return environments.at(environment.prefix)
