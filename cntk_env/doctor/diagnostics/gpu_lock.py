"""The folder where CNTK takes a lock when it picks a GPU by itself."""

import os

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding

AFTER = ["gpu.driver"]
NEEDS = ["choice"]
LINUX_ONLY = True
FOLDER = "/var/lock"


def check(facts: Facts) -> Finding:
    if not facts.choice.result().card:
        return Finding("skip", "no card is in use")
    if "libcntk-locks.so" in facts.linker.loaded:
        return Finding("ok", "this CNTK shares the cards out with no lock files")
    if os.access(FOLDER, os.W_OK | os.X_OK):
        return Finding("ok", f"{FOLDER} is writable")
    return Finding(
        "warn",
        f"{FOLDER} is not writable, so CNTK can fail when it picks a GPU by itself. "
        "Programs that start with cntk.try_set_default_device(cntk.gpu(0)) are safe",
        f"sudo install -d -m 1777 {os.path.realpath(FOLDER)}",
    )
