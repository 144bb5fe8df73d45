"""The processor and its instruction sets."""

import platform

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.system import host

SETS = {"sse4_1": "SSE4.1", "avx": "AVX", "avx2": "AVX2", "avx512f": "AVX-512"}


def check(facts: Facts) -> Finding:
    if platform.machine() not in ("x86_64", "AMD64"):
        return Finding("fail", f"CNTK has no binaries for {platform.machine()}, only for x86-64")
    info = host.cpu_info()
    name, flags = info.get("model name", "the processor"), info.get("flags", "").split()
    if "sse4_1" not in flags:
        return Finding(
            "fail",
            f"{name} has no SSE4.1, so CNTK is killed by SIGILL (Illegal instruction). "
            "A virtual machine must pass the host's processor on, as QEMU's `-cpu host` does",
        )
    sets = ", ".join(SETS[flag] for flag in SETS if flag in flags)
    return Finding("ok", f"{name}, with {sets}" if sets else name)
