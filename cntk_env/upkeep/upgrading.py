"""Brings an environment to this release's packages."""

import re
from collections.abc import Callable
from pathlib import Path

from cntk_env import environments
from cntk_env.channel import recipes
from cntk_env.channel.build import build
from cntk_env.channel.store import Store
from cntk_env.check import training
from cntk_env.environments import venv
from cntk_env.environments.base import Environment, is_unfinished
from cntk_env.errors import CntkEnvError
from cntk_env.shipping.wheel_file import LABEL
from cntk_env.state import clients, toolchain
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import require_linux
from cntk_env.system.progress import say, step
from cntk_env.upkeep.draft import Draft

Change = Callable[[Path], None]  # it is made to the folder that it is given


def _by_conda(home: LockedHome, environment: Environment, full: bool) -> Change | None:
    variant, store = environment.variant, Store(home / "channel")
    names = {*variant.packages(full), *filter(recipes.is_ours, environment.packages)}
    wanted = [(name, variant) for name in sorted(names)]
    build(home, wanted)
    newest = filter(None, map(store.current, recipes.plan(wanted)))
    pins = {"=".join(file.stem.rsplit("-", 2)) for file in newest}
    pins |= set(variant.python_entry.full if full else ())
    if pins <= set(environment.pins):
        return None

    def change(folder: Path) -> None:
        history = (folder / "conda-meta/history").read_bytes()
        specs, channels = [f"python={variant.python}", *sorted(pins)], [store.path.as_uri()]
        toolchain.client(home).unlisted().install(folder, specs, home.new_log("upgrade"), channels)
        _forget_the_pins(folder / "conda-meta/history", len(history), variant.specs(full))

    return change


def _forget_the_pins(history: Path, start: int, specs: list[str]) -> None:
    """conda holds later installs to what was asked for, which should not be these very builds."""
    text = history.read_bytes()
    asked = f"# update specs: {specs}".encode()
    history.write_bytes(text[:start] + re.sub(rb"(?m)^# update specs:.*", asked, text[start:]))


def _by_pip(home: LockedHome, environment: Environment, full: bool) -> Change | None:
    from cntk_env.shipping import wheelhouse  # Windows' package lacks what it imports

    variant = environment.variant
    build(home, [(variant.stack, variant)])
    pins = wheelhouse.write_wheels(home, variant, home / "wheels")
    ours = {
        f"{x.name}=={x.version}": x.name for x in environment.distributions if LABEL in x.version
    }
    is_current = ours.keys() >= set(pins)
    if is_current and not full:
        return None

    def change(folder: Path) -> None:
        if not is_current:  # a file may have moved to another wheel, so the old ones go first
            clients.run_pip(home, folder, ["uninstall", "-y", *ours.values()])
            options = ["--no-index", "-f", (home / "wheels").as_uri()]
            clients.run_pip(home, folder, ["install", *options, *pins])
        if full:
            clients.run_pip(
                home, folder, ["install", "--prefer-binary", *venv.extras(variant, full)]
            )

    return change


def _require_training(environment: Environment) -> None:
    """The CPU is asked, since a busy or broken card is no fault of the upgrade."""
    result = training.run(environment, "cpu")
    if result.status != "ok":
        raise CntkEnvError(f"the upgraded copy does not train: {result.message}")


def upgrade(environment: Environment, full: bool = False) -> Environment:
    require_linux("upgrading an environment")
    if not environment.stack or environment.provider is not environment:
        raise CntkEnvError(
            f"{environment.prefix} does not hold our stack; `cntk-env create` makes one that does"
        )
    if is_unfinished(environment.prefix):
        raise CntkEnvError(f"{environment.prefix} is unfinished; run its `create` again")
    planner = _by_pip if isinstance(environment, venv.VirtualEnvironment) else _by_conda
    with Home.locate().locked() as home:
        draft = Draft(environment.prefix.resolve())
        draft.discard()  # what a killed run left
        change = planner(home, environments.at(environment.prefix), full)
        if not change:
            say(f"{environment.prefix} is up to date.")
            return environment
        try:
            with step(f"Upgrading a copy of {environment.prefix}"):
                draft.fill()
                change(draft.path)
                _require_training(environments.at(draft.path))
                draft.name_the_real_place()
            draft.take_its_place()
        except CntkEnvError as error:
            raise CntkEnvError(f"{environment.prefix} was left as it was, since {error}") from None
        finally:
            draft.discard()
    say(f"Upgraded {environment.prefix}.")
    return environments.at(environment.prefix)
