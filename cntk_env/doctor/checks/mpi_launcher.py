"""mpiexec is the one that CNTK's MPI belongs to, and starts ranks."""

import os
import shlex
import shutil

from cntk_env import process
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, some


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
            + (f"; the likely cause is {some(settings)}" if settings else ""),
            process.quote(*(["unset", *settings] if settings else [ours, "-n", "1", "true"])),
        )
    message = "two local ranks start"
    if not shutil.which("ssh"):
        message += "; there is no ssh, which only ranks on other hosts need"
    if not found or os.path.realpath(found) == os.path.realpath(ours):
        return Finding("ok", message)
    if not facts.is_active:
        return Finding("ok", f"{message}. Until activation, mpiexec is {found}: use {ours}")
    return Finding(
        "warn",
        f"mpiexec on PATH is {found}, of another MPI: each rank would train alone, or abort",
        f'export PATH={shlex.quote(str(ours.parent))}:"$PATH"',
    )
