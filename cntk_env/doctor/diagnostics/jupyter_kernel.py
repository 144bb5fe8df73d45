"""The environment's kernel, and any of ours whose environment is gone."""

import os
from functools import partial

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair
from cntk_env.environments import jupyter, kernel_needs
from cntk_env.environments.base import Environment
from cntk_env.system import host

LIMIT = 120


def _failure_to_start(environment: Environment) -> str | None:
    """conda keeps the kernel's needs met, so it is tried only where pip has been."""
    if not any(each.from_pip for each in environment.distributions):
        return None
    outcome = environment.run_inside(environment.command("try_kernel.py"), LIMIT, {})
    return None if outcome.status == 0 else outcome.failure


def check(facts: Facts) -> Finding:
    if orphans := [kernel for kernel in jupyter.installed() if kernel.is_orphan]:
        lines = (f'Jupyter lists "{k.title}", but {k.prefix} is gone' for k in orphans)
        fixes = (host.quote("cntk-env", "kernel", "remove", "-p", k.prefix) for k in orphans)
        steps = tuple(Repair(f"remove {k.folder}", partial(jupyter.remove, k)) for k in orphans)
        return Finding("warn", "\n".join(lines), " && ".join(fixes), steps)
    if not facts.environment.stack:
        return Finding("skip", "the environment has none of our stacks, which bring the kernel")
    if failure := _failure_to_start(facts.environment):
        needs = kernel_needs.unmet(facts.environment) or ["--force-reinstall", "ipykernel"]
        fix = host.quote("cntk-env", "run", "-p", facts.prefix, "--", "pip", "install", *needs)
        return Finding("fail", f"the kernel cannot start: it {failure}", fix)
    own = jupyter.of(facts.prefix)
    if own and own[0].format < jupyter.FORMAT and os.access(facts.prefix, os.W_OK):
        renew = Repair(f"renew {own[0].folder}", partial(jupyter.install, facts.environment))
        message = f'"{own[0].title}" has an earlier form, which VS Code cannot start'
        return Finding("warn", message, facts.fix_command, (renew,))
    if own:
        return Finding("ok", f'your Jupyter lists "{own[0].title}"')
    return Finding("ok", "listed by a Jupyter inside; `cntk-env kernel install` adds it to yours")
