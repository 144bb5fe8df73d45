"""The likely cause of a probe's end, when no earlier check has found one."""

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.system import host, process

ILLEGAL = ("SIGILL", "EXCEPTION_ILLEGAL_INSTRUCTION")
CLASHES = ("SIGSEGV", "EXCEPTION_ACCESS_VIOLATION", "ERROR_PROC_NOT_FOUND")
ABORTS = ("SIGABRT", "STATUS_STACK_BUFFER_OVERRUN")
CAUSES: dict[str | None, str] = {
    **dict.fromkeys(ILLEGAL, "The code needs an instruction that this processor lacks"),
    **dict.fromkeys(CLASHES, "Most often two libraries of different builds have met"),
    **dict.fromkeys(ABORTS, "A library stopped itself, and may have said why on stderr"),
    **dict.fromkeys(("STATUS_DLL_NOT_FOUND", "ERROR_MOD_NOT_FOUND"), "A DLL is missing"),
    "SIGBUS": "Most often a library's file is cut short",
    "SIGKILL": "Most often the machine or its cgroup ran out of memory",
}


def explain(facts: Facts, message: str, outcome: process.Outcome) -> Finding:
    if outcome.crash in ILLEGAL and "MKL_DEBUG_CPU_TYPE" in facts.variables:
        message += ". MKL_DEBUG_CPU_TYPE forces code that this processor cannot run"
        return Finding("fail", message, host.unset("MKL_DEBUG_CPU_TYPE"))
    if outcome.status is None:
        message += ". It hangs, or the file system is slow: CNTK_ENV_TIMEOUT sets the limit"
    elif outcome.crash in CAUSES:
        message += f". {CAUSES[outcome.crash]}"
    return Finding("fail", message, host.quote("cntk-env", "doctor", "-p", facts.prefix, "-v"))
