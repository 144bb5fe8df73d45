"""The environment, and the Python that a virtual one was made from, are where they were made."""

import os
from functools import partial
from pathlib import Path

from cntk_env import environments
from cntk_env.doctor.damage import packages_that_hold_the_prefix
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair
from cntk_env.environments import interpreters, jupyter, registry, relink
from cntk_env.environments.base import Environment
from cntk_env.environments.venv import VirtualEnvironment
from cntk_env.environments.venv_layout import lay_out
from cntk_env.state import toolchain
from cntk_env.state.home import Home


def _settle(environment: Environment, former: Path | None) -> None:
    with Home.locate().locked() as home:
        if isinstance(environment, VirtualEnvironment):
            toolchain.ensure(home)
            variant = environment.variant
            python = interpreters.obtain(home, variant.python)
            lay_out(home, environment.prefix, python, variant.released_by_microsoft)
            registry.add_venv(home, environment.prefix)
        else:
            relink.reinstall(home, environment, packages_that_hold_the_prefix(environment))
            registry.set_registered(environment.prefix, True)
    if former and (old_kernels := jupyter.of(former)):
        jupyter.remove(old_kernels[0])
        jupyter.install(environments.at(environment.prefix))


def check(facts: Facts) -> Finding:
    environment = facts.environment
    base = environment.settings.get("home") if isinstance(environment, VirtualEnvironment) else None
    if former := environment.former_prefix():
        message = f"it was moved here from {former}, and its programs still name that folder"
    elif base and not os.path.exists(base):
        message = f"it was made from the Python in {base}, which has been moved or deleted"
    else:
        return Finding("ok", "it is where it was made")
    if not environment.stack:
        return Finding("fail", message, "cntk-env create")
    repair = Repair(f"make it work in {facts.prefix}", partial(_settle, environment, former))
    return Finding("fail", message, facts.fix_command, (repair,))
