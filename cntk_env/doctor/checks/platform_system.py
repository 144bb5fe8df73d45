"""The C library, and whether this is WSL2 or a container."""

import platform

from cntk_env import machine
from cntk_env.catalog import numbers
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding

OLDEST_GLIBC = "2.17"


def check(facts: Facts) -> Finding:
    glibc = machine.glibc()
    if not glibc or numbers(glibc) < numbers(OLDEST_GLIBC):
        return Finding(
            "fail",
            f"CNTK needs glibc {OLDEST_GLIBC} or later, and this system has {glibc or 'none'}; "
            "use a container of a current Debian or Ubuntu",
        )
    where = ", in WSL2" * machine.in_wsl() + ", in a container" * machine.in_container()
    return Finding("ok", f"Linux {platform.release()} with glibc {glibc}{where}")
