"""Every library that CNTK and its plug-ins need can be found."""

from cntk_env.doctor import repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, some


def check(facts: Facts) -> Finding:
    linker = facts.linker
    if not linker.missing:
        return Finding("ok", f"{len(linker.loaded)} libraries found, the plug-ins' too")
    lines = [f"{name}, for {some(users, 2)}" for name, users in sorted(linker.missing.items())]
    effect = "a plug-in fails when first used" if "version" in facts.answers else "the import fails"
    message = "\n  ".join([f"these cannot be found, so {effect}:", *lines])
    return repairs.with_our_stack(facts, "fail", message)
