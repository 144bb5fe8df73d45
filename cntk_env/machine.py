"""Facts about the machine that the tool runs on."""

import os
import platform
import sys
from pathlib import Path

# IsProcessorFeaturePresent's numbers. Before Windows 10 2004 it denies all four.
FEATURES = {"sse4_1": 37, "avx": 39, "avx2": 40, "avx512f": 41}
PROCESSOR_KEY = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"


def cpu_info() -> dict[str, str]:
    """The first processor's entry in /proc/cpuinfo; on Windows, its name and flags."""
    if sys.platform == "win32":
        import winreg

        from cntk_env.windows import kernel32

        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, PROCESSOR_KEY) as key:
            name = winreg.QueryValueEx(key, "ProcessorNameString")[0].strip()
        flags = [flag for flag, n in FEATURES.items() if kernel32.IsProcessorFeaturePresent(n)]
        return {"model name": name, "flags": " ".join(flags)}
    first = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    pairs = (line.partition(":") for line in first.splitlines())
    return {name.strip(): value.strip() for name, _, value in pairs}


def processors() -> int:
    """How many this process may use."""
    if sys.platform == "win32":
        return os.cpu_count() or 1
    return len(os.sched_getaffinity(0))


def in_container() -> bool:
    return any(map(os.path.exists, ("/.dockerenv", "/run/.containerenv"))) or any(
        name in os.environ for name in ("container", "KUBERNETES_SERVICE_HOST", "APPTAINER_NAME")
    )


def in_wsl() -> bool:
    return "microsoft" in platform.release().lower() or os.path.isdir("/usr/lib/wsl/lib")


def glibc() -> str | None:
    name, version = platform.libc_ver()
    return version if name == "glibc" else None
