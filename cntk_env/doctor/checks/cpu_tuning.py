"""MKL's code path and thread count."""

import re

from cntk_env import machine
from cntk_env.doctor import repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, some

SETTINGS = (
    *("CNTK_ENV_NO_TUNING", "MKL_DEBUG_CPU_TYPE", "MKL_CBWR", "MKL_ENABLE_INSTRUCTIONS"),
    *("OMP_NUM_THREADS", "MKL_NUM_THREADS"),
)


def check(facts: Facts) -> Finding:
    tuning = facts.answers.get("tuning")
    if not tuning:
        return Finding("skip", "this CNTK does not use MKLML")
    named = re.search(r"\(Intel\(R\) ((?:AVX|SSE|SSSE)[\w.-]*)\)", tuning["path"])
    message = (
        f"MKL runs its {named[1] if named else 'generic'} code on {tuning['threads']} thread(s)"
    )
    chosen = [f"{name}={facts.variables[name]}" for name in SETTINGS if facts.variables.get(name)]
    if chosen:
        return Finding("ok", f"{message}, with your {some(chosen)}")
    if not named and "avx2" in machine.cpu_info().get("flags", "").split():
        if any("libmkl_core" in path for path in facts.answers["loaded"]):
            message += (
                ", which is slow: numpy has loaded another MKL, and that turns our tuning off"
            )
            return Finding("warn", message, repairs.openblas_command(facts))
        message += ". Its AVX2 code, which our stack selects, trains several times as fast here"
        return repairs.with_our_stack(facts, "warn", message)
    return Finding("ok", message)
