"""Which code MKL was asked to run, and its thread count."""

from cntk_env.doctor.checks.cpu_tuning import SETTINGS
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding, some


def check(facts: Facts) -> Finding:
    tuning = facts.answers.get("tuning")
    if not tuning:
        return Finding("skip", "MKLML is not loaded before the first training")
    code = "is asked for its AVX2 code" if tuning["asked_for_avx2"] else "picks its own code"
    message = f"MKL {code}, on {tuning['threads']} thread(s)"
    chosen = [f"{name}={facts.variables[name]}" for name in SETTINGS if facts.variables.get(name)]
    return Finding("ok", f"{message}, with your {some(chosen)}" if chosen else message)
