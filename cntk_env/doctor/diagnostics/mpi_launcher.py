"""mpiexec is the one that CNTK's MPI belongs to, and starts ranks."""

import os
import shutil

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly
from cntk_env.system import host

AFTER = ["libraries.resolve"]
NEEDS = ["ranks"]


def check(facts: Facts) -> Finding:
    ours, found = facts.prefix / "bin/mpiexec", shutil.which("mpiexec")
    if not (facts.prefix / "lib/cntk/deps/libmpi.so.12").exists():
        return Finding("skip", f"this CNTK does not use our MPI; mpiexec is {found or 'absent'}")
    outcome = facts.ranks.result()
    if outcome.status != 0:
        settings = [name for name in facts.variables if name.startswith(("OMPI_", "OPAL_"))]
        return Finding(
            "fail",
            f"{ours} cannot start two local ranks, so distributed training fails"
            + (f"; the likely cause is {list_briefly(settings)}" if settings else ""),
            host.quote(*(["unset", *settings] if settings else [ours, "-n", "1", "true"])),
        )
    message = "two local ranks start"
    if not shutil.which("ssh"):
        message += "; there is no ssh, which only ranks on other hosts need"
    if not found or os.path.realpath(found) == os.path.realpath(ours):
        return Finding("ok", message)
    if not facts.is_active:
        return Finding("ok", f"{message}. Until activation, mpiexec is {found}: use {ours}")
    message = f"mpiexec on PATH is {found}, of another MPI: each rank would train alone, or abort"
    return Finding("warn", message, f'export PATH={host.quote(ours.parent)}:"$PATH"')


def check_on_windows(facts: Facts) -> Finding:
    """No rank is started there: the firewall would ask."""
    library = facts.loader.found.get("msmpi.dll")
    if not library:
        return Finding("skip", "there is no MS-MPI")
    if facts.loader.is_system(library.path):
        return Finding(
            "ok",
            "the MS-MPI that is installed in Windows comes before any in the environment: "
            r'start ranks with "%ProgramFiles%\Microsoft MPI\Bin\mpiexec"',
        )
    return Finding("ok", f"start ranks with {library.path.with_name('mpiexec.exe')}")
