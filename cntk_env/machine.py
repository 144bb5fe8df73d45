"""Facts about the machine that the tool runs on."""

import os
import platform
from pathlib import Path


def cpu_info() -> dict[str, str]:
    """The first processor's entry in /proc/cpuinfo."""
    first = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    pairs = (line.partition(":") for line in first.splitlines())
    return {name.strip(): value.strip() for name, _, value in pairs}


def in_container() -> bool:
    return any(map(os.path.exists, ("/.dockerenv", "/run/.containerenv"))) or any(
        name in os.environ for name in ("container", "KUBERNETES_SERVICE_HOST", "APPTAINER_NAME")
    )


def in_wsl() -> bool:
    return "microsoft" in platform.release().lower() or os.path.isdir("/usr/lib/wsl/lib")


def glibc() -> str | None:
    name, version = platform.libc_ver()
    return version if name == "glibc" else None
