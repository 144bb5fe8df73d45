"""CNTK and its plug-ins load."""

from cntk_env.doctor import crashes
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding

AFTER = ["libraries.openmp"]
NEEDS = ["imported"]


def check(facts: Facts) -> Finding:
    outcome = facts.imported.result()
    if outcome.status is None and facts.driver.result().failure:
        return Finding("skip", "waits for gpu.driver")
    if outcome.status != 0:
        step = "loading CNTK's plug-ins" if "version" in facts.answers else "import cntk"
        return crashes.explain(facts, f"{step} {outcome.failure}", outcome)
    refused = {
        name: why for name, why in facts.answers["refused"].items() if "BinaryConv" not in name
    }
    if refused:
        lines = (f"the plug-in {name} does not load: {why}" for name, why in refused.items())
        return crashes.explain(facts, "\n".join(lines), outcome)
    return Finding("ok", f"CNTK {facts.answers['version']} and its plug-ins load")
