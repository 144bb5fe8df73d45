"""The C library or the version of Windows, and whether this is WSL2 or a container."""

import platform

from packaging.version import Version

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.gpu.driver import in_wsl
from cntk_env.system import host

OLDEST_GLIBC = "2.17"


def glibc() -> str | None:
    name, version = platform.libc_ver()
    return version if name == "glibc" else None


def check(facts: Facts) -> Finding:
    found = glibc()
    if not found or Version(found) < Version(OLDEST_GLIBC):
        return Finding(
            "fail",
            f"CNTK needs glibc {OLDEST_GLIBC} or later, and this system has {found or 'none'}; "
            "use a container of a current Debian or Ubuntu",
        )
    places = {", in WSL2": in_wsl(), ", in a container": host.in_container()}
    where = "".join(place for place, is_here in places.items() if is_here)
    return Finding("ok", f"Linux {platform.release()} with glibc {found}{where}")


def check_on_windows(facts: Facts) -> Finding:
    version = platform.version()
    if Version(version).major < 10:
        return Finding("fail", f"CNTK needs Windows 10 or later, and this is version {version}")
    return Finding("ok", f"Windows {version}")
