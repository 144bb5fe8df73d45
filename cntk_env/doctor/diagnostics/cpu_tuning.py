"""MKL's code path and thread count."""

import re

from cntk_env.doctor import repairs
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, list_briefly
from cntk_env.system import host

AFTER = ["cntk.import"]
NEEDS = ["imported"]
SETTINGS = ["CNTK_ENV_NO_TUNING", "MKL_DEBUG_CPU_TYPE", "MKL_CBWR", "MKL_ENABLE_INSTRUCTIONS"]
SETTINGS += ["CNTK_ENV_INSTRUCTIONS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"]


def check(facts: Facts) -> Finding:
    tuning = facts.answers.get("tuning")
    if not tuning:
        return Finding("skip", "this CNTK does not use MKLML")
    named = re.search(r"\(Intel\(R\) ((?:AVX|SSE|SSSE)[\w.-]*)\)", tuning["path"])
    code = named[1] if named else "generic"
    message = f"MKL runs its {code} code on {tuning['threads']} thread(s)"
    chosen = [f"{name}={facts.variables[name]}" for name in SETTINGS if facts.variables.get(name)]
    if chosen:
        return Finding("ok", f"{message}, with your {list_briefly(chosen)}")
    onednn = tuning["onednn"] or {}
    if "error" in onednn:
        return Finding(
            "warn", f"convolutions are slower, since oneDNN does not load: {onednn['error']}"
        )
    message += f", and oneDNN {onednn['version']} the convolutions" if onednn else ""
    if not named and "avx2" in host.cpu_info().get("flags", "").split():
        if any("libmkl_core" in path for path in facts.answers["loaded"]):
            message += ", which is slow: numpy has loaded another MKL, which turns our tuning off"
            return Finding("warn", message, repairs.openblas_command(facts))
        message += ". Its AVX2 code, which our stack selects, trains several times as fast here"
        return repairs.with_our_stack(facts, "warn", message)
    return Finding("ok", message)


def check_on_windows(facts: Facts) -> Finding:
    tuning = facts.answers.get("tuning")
    if not tuning:
        return Finding("skip", "MKLML is not loaded before the first training")
    code = "is asked for its AVX2 code" if tuning["asked_for_avx2"] else "picks its own code"
    message = f"MKL {code}, on {tuning['threads']} thread(s)"
    chosen = [f"{name}={facts.variables[name]}" for name in SETTINGS if facts.variables.get(name)]
    return Finding("ok", f"{message}, with your {list_briefly(chosen)}" if chosen else message)
