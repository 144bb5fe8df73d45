"""The version of Windows."""

import platform

from cntk_env.catalog import numbers
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding


def check(facts: Facts) -> Finding:
    version = platform.version()
    if numbers(version) < (10,):
        return Finding("fail", f"CNTK needs Windows 10 or later, and this is version {version}")
    return Finding("ok", f"Windows {version}")
