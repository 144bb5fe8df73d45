"""The clone whose Python package activation puts first, and whose program is on PATH."""

from functools import partial

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair
from cntk_env.environments import source_link
from cntk_env.system import host


def check(facts: Facts) -> Finding:
    clone, program = facts.clone, source_link.read_program(facts.environment)
    if clone and not source_link.extensions(clone):
        state = "has no built _cntk_py extension" if clone.is_dir() else "is gone"
        fault = f"the linked clone {clone} {state}, so it cannot be imported"
    elif program and not program.is_file():
        fault = f"the linked program {program} is gone"
    else:
        parts = [f"once activated, cntk is the clone {clone}"] if clone else []
        parts += [f"the cntk program is {program}"] if program else []
        return Finding("ok", "; ".join(parts)) if parts else Finding("skip", "no clone is linked")
    fix = host.quote("cntk-env", "source", "unlink", "-p", facts.prefix)
    unlink = Repair(f"unlink {clone or program}", partial(source_link.unlink, facts.environment))
    return Finding("fail", f"{fault}; build it, or unlink it", fix, (unlink,))
