"""The likely cause of a probe's end, when no earlier check has found one."""

from signal import Signals

from cntk_env import process
from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding

CAUSES: dict[Signals | None, str] = {
    Signals.SIGILL: "The code needs an instruction that this processor lacks",
    Signals.SIGSEGV: "Most often two libraries of different builds have met",
    Signals.SIGBUS: "Most often a library's file is cut short",
    Signals.SIGKILL: "Most often the machine or its cgroup ran out of memory",
    Signals.SIGABRT: "A library stopped itself, and may have said why on stderr",
}


def explain(facts: Facts, message: str, outcome: process.Outcome) -> Finding:
    if outcome.signal == Signals.SIGILL and "MKL_DEBUG_CPU_TYPE" in facts.variables:
        message += ". MKL_DEBUG_CPU_TYPE forces code that this processor cannot run"
        return Finding("fail", message, "unset MKL_DEBUG_CPU_TYPE")
    if outcome.status is None:
        message += ". It hangs, or the file system is slow: CNTK_ENV_TIMEOUT sets the limit"
    elif outcome.signal in CAUSES:
        message += f". {CAUSES[outcome.signal]}"
    return Finding("fail", message, process.quote("cntk-env", "doctor", "-p", facts.prefix, "-v"))
