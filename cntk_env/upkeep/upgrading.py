"""Brings an environment to this release's packages, with --full's or another CUDA's if asked."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from cntk_env import environments
from cntk_env.catalog import Variant
from cntk_env.catalog.records import usual_name
from cntk_env.channel import recipes
from cntk_env.channel.build import build
from cntk_env.channel.store import Store
from cntk_env.check import training
from cntk_env.environments import old_copies, venv
from cntk_env.environments.base import Environment, is_unfinished
from cntk_env.errors import CntkEnvError
from cntk_env.shipping import wheelhouse
from cntk_env.shipping.wheel_file import LABEL
from cntk_env.state import clients, toolchain
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import host, require_linux
from cntk_env.system.progress import say, step
from cntk_env.upkeep.rehearsal import rehearsal_of

Change = Callable[[Path], None]  # it is made to the folder that it is given
OF_ONE_CUDA = {"cntk-cuda-runtime", "cntk-cudnn", "cntk-nccl", "cntk-cuda-bridge"}


def _lacking(environment: Environment, specs: list[str]) -> list[str]:
    """What the user has installed stays at its version, whichever installer brought it."""
    present = {*environment.packages, *(found.name for found in environment.distributions)}
    return [x for x in specs if usual_name(x) not in present]


def _by_conda(
    home: LockedHome, environment: Environment, variant: Variant, full: bool
) -> Change | None:
    store = Store(home / "channel")
    names = {*variant.packages(full), *filter(recipes.is_ours, environment.packages)} - OF_ONE_CUDA
    wanted = [(name, variant) for name in sorted(names)]
    build(home, wanted)
    newest = filter(None, map(store.current, recipes.plan(wanted)))
    added = _lacking(environment, [*variant.python_entry.full] if full else [])
    pins = {"=".join(file.stem.rsplit("-", 2)) for file in newest} | set(added)
    if pins <= set(environment.pins):
        return None

    def change(folder: Path) -> None:
        history = (folder / "conda-meta/history").read_bytes()
        specs, channels = [f"python={variant.python}", *sorted(pins)], [store.path.as_uri()]
        toolchain.client(home).unlisted().install(folder, specs, home.new_log("upgrade"), channels)
        asked = [*variant.specs(full=False), *variant.packages(full)[1:], *added]
        _forget_the_pins(folder / "conda-meta/history", len(history), asked)
        (folder / ".messages.txt").unlink(missing_ok=True)
        _require_pips_packages_apart(environment, environments.at(folder))

    return change


def _forget_the_pins(history: Path, start: int, specs: list[str]) -> None:
    """conda holds later installs to what was asked for, which should not be these very builds."""
    text = history.read_bytes()
    asked = f"# update specs: {specs}".encode()
    history.write_bytes(text[:start] + re.sub(rb"(?m)^# update specs:.*", asked, text[start:]))


def _require_pips_packages_apart(before: Environment, after: Environment) -> None:
    """conda does not see pip's packages, and installs its own over them."""

    def of_conda(environment: Environment) -> set[str]:
        paths = environment.conda_files()
        paths |= {path.parent for path in paths}
        return {
            found.metadata.name for found in environment.distributions if found.metadata in paths
        }

    old = of_conda(before)
    added = of_conda(after) - old
    arriving = {found.name for found in after.distributions if found.metadata.name in added}
    pips = {found.name for found in before.distributions if found.metadata.name not in old}
    if names := sorted(pips & arriving):
        command = host.quote(before.python, "-m", "pip", "uninstall", *names)
        raise CntkEnvError(
            f"conda's packages would overwrite pip's {', '.join(names)}. "
            f"To take conda's, first run: {command}"
        )


def _by_pip(
    home: LockedHome, environment: Environment, variant: Variant, full: bool
) -> Change | None:
    wheelhouse.require_wheels_exist(variant)
    # A Keras that the user has installed stays.
    keras = bool(environment.named("cntk-keras")) or (full and not environment.named("keras"))
    build(home, [(name, variant) for name in variant.packages(full=keras)])
    pins = wheelhouse.write_wheels(home, variant, home / "wheels", keras=keras)
    ours = {
        f"{x.name}=={x.version}": x.name for x in environment.distributions if LABEL in x.version
    }
    is_current = ours.keys() >= set(pins)
    added = _lacking(environment, venv.extras(variant, full)) if full else []
    if is_current and not added:
        return None

    def change(folder: Path) -> None:
        if not is_current:  # a file may have moved to another wheel, so the old ones go first
            clients.run_pip(home, folder, ["uninstall", "-y", *ours.values()])
            options = ["--no-index", "-f", (home / "wheels").as_uri()]
            clients.run_pip(home, folder, ["install", *options, *pins])
        if added:
            clients.run_pip(home, folder, ["install", "--prefer-binary", *added])

    return change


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


def upgrade(environment: Environment, full: bool = False, cuda: str | None = None) -> Environment:
    require_linux("upgrading an environment")
    _require_our_stack(environment)
    with environment.locked(), Home.locate().locked() as home:
        environment = environments.at(environment.prefix)  # it may have changed while we waited
        _require_our_stack(environment)
        old_copies.clear(environment)
        variant = replace(environment.variant, cuda=cuda or environment.variant.cuda)
        planner = _by_pip if isinstance(environment, venv.VirtualEnvironment) else _by_conda
        if change := planner(home, environment, variant, full):
            _apply(home, environment, change)
        else:
            say(f"{environment.prefix} is up to date.")
    return environments.at(environment.prefix)
