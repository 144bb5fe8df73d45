"""Libraries that ask for an executable stack."""

from cntk_env import machine
from cntk_env.catalog import numbers
from cntk_env.doctor import repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, some

REFUSED_SINCE = "2.41"


def check(facts: Facts) -> Finding:
    names = [name for name, library in facts.linker.loaded.items() if library.executable_stack]
    if not names:
        return Finding("ok", "no library asks for an executable stack")
    refused = numbers(machine.glibc() or "0") >= numbers(REFUSED_SINCE)
    return repairs.with_our_stack(
        facts,
        "fail" if refused else "warn",
        f"{some(names)} need an executable stack, which glibc {REFUSED_SINCE} and later refuse "
        "(cannot enable executable stack as shared object requires)",
    )
