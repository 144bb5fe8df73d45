"""Libraries that ask for an executable stack."""

from packaging.version import Version

from cntk_env.doctor import repairs
from cntk_env.doctor.diagnostics import platform_system
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly

AFTER = ["libraries.resolve"]
LINUX_ONLY = True
REFUSED_SINCE = "2.41"


def check(facts: Facts) -> Finding:
    names = [name for name, library in facts.linker.loaded.items() if library.executable_stack]
    if not names:
        return Finding("ok", "no library asks for an executable stack")
    refused = Version(platform_system.glibc() or "0") >= Version(REFUSED_SINCE)
    return repairs.with_our_stack(
        facts,
        "fail" if refused else "warn",
        f"{list_briefly(names)} need an executable stack, which glibc {REFUSED_SINCE} and later "
        "refuse (cannot enable executable stack as shared object requires)",
    )
