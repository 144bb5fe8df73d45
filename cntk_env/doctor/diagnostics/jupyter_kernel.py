"""The environment's kernel, and any of ours whose environment is gone."""

from functools import partial

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair
from cntk_env.environments import kernels
from cntk_env.system import host


def check(facts: Facts) -> Finding:
    if orphans := [kernel for kernel in kernels.installed() if kernel.is_orphan]:
        lines = (f'Jupyter lists "{k.title}", but {k.prefix} is gone' for k in orphans)
        fixes = (host.quote("cntk-env", "kernel", "remove", "-p", k.prefix) for k in orphans)
        steps = tuple(Repair(f"remove {k.folder}", partial(kernels.remove, k)) for k in orphans)
        return Finding("warn", "\n".join(lines), " && ".join(fixes), steps)
    if not facts.environment.stack:
        return Finding("skip", "the environment has none of our stacks, which bring the kernel")
    if own := kernels.of(facts.prefix):
        return Finding("ok", f'your Jupyter lists "{own[0].title}"')
    return Finding("ok", "listed by a Jupyter inside; `cntk-env kernel install` adds it to yours")
