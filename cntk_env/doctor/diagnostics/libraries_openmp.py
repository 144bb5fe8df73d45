"""A second copy of Intel's OpenMP runtime, or of LLVM's, which is the same code."""

import os
import re

from cntk_env.doctor import repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly
from cntk_env.system import host

AFTER = ["libraries.stack"]
NEEDS = ["imported", "trained"]
RUNTIME = re.compile(r"[/\\]lib(iomp5|omp)[^/\\]*\.(so|dll)[^/\\]*$")
ABORT = "OMP: Error #15"


def check(facts: Facts) -> Finding:
    runtimes = {os.path.realpath(p) for p in facts.answers.get("loaded", []) if RUNTIME.search(p)}
    outcomes = (facts.imported.result(), facts.trained.result())
    aborted = any(ABORT in outcome.stderr for outcome in outcomes if outcome)
    if aborted or (len(runtimes) > 1 and "KMP_DUPLICATE_LIB_OK" in facts.variables):
        return Finding(
            "fail",
            f"two OpenMP runtimes are loaded, {list_briefly(sorted(runtimes))}, which ends in "
            f"{ABORT} or in wrong results. The second usually comes with a numpy built on MKL",
            repairs.openblas_command(facts),
        )
    if "KMP_DUPLICATE_LIB_OK" in facts.variables:
        message = "KMP_DUPLICATE_LIB_OK is set, so a clash of OpenMP runtimes gives wrong results"
        return Finding("warn", message, host.unset("KMP_DUPLICATE_LIB_OK"))
    in_use = list_briefly(map(os.path.basename, sorted(runtimes))) or "none"
    return Finding("ok", f"no clash; in use: {in_use}")
