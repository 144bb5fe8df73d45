"""The clone that activation puts first."""

from functools import partial

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, Repair
from cntk_env.environments import source_link
from cntk_env.system import host


def check(facts: Facts) -> Finding:
    clone = facts.clone
    if not clone:
        return Finding("skip", "no clone is linked")
    if any(clone.glob("_cntk_py*.so")) or any(clone.glob("cntk/_cntk_py*.so")):
        return Finding("ok", f"once activated, cntk is the clone {clone}")
    state = "has no built _cntk_py extension" if clone.is_dir() else "is gone"
    message = f"the linked clone {clone} {state}, so it cannot be imported; build it, or unlink it"
    fix = host.quote("cntk-env", "source", "unlink", "-p", facts.prefix)
    unlink = Repair(f"unlink {clone}", partial(source_link.unlink, facts.environment))
    return Finding("fail", message, fix, (unlink,))
