"""The environment's kernel, and any of ours whose environment is gone."""

from functools import partial

from cntk_env import kernels, process
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair


def check(facts: Facts) -> Finding:
    if orphans := [kernel for kernel in kernels.installed() if kernel.is_orphan]:
        return Finding(
            "warn",
            "\n".join(
                f'Jupyter lists "{kernel.title}", which cannot start: {kernel.prefix} is gone'
                for kernel in orphans
            ),
            " && ".join(
                process.quote("cntk-env", "kernel", "remove", "-p", kernel.prefix)
                for kernel in orphans
            ),
            tuple(Repair(f"remove {k.folder}", partial(kernels.remove, k)) for k in orphans),
        )
    if not facts.environment.stack:
        return Finding("skip", "the environment has none of our stacks, which bring the kernel")
    if own := kernels.of(facts.prefix):
        return Finding("ok", f'your Jupyter lists "{own[0].title}"')
    return Finding("ok", "listed by a Jupyter inside; `cntk-env kernel install` adds it to yours")
