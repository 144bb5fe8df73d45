"""Which mpiexec belongs to the MS-MPI that CNTK loads. None is started: the firewall would ask."""

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding


def check(facts: Facts) -> Finding:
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
