"""Asks the NVIDIA driver about itself, and prints a JSON line for each of its two libraries.

A driver can hang or crash whoever loads it, so this runs as a child with a time limit.
"""

import ctypes
import json
import os
import sys
from typing import Any

WSL_FOLDER, GKE_FOLDER = "/usr/lib/wsl/lib/", "/usr/local/nvidia/lib64/"
ON_WINDOWS = {
    "libcuda.so.1": [r"%SYSTEMROOT%\System32\nvcuda.dll"],
    "libnvidia-ml.so.1": [
        r"%SYSTEMROOT%\System32\nvml.dll",  # DCH drivers
        r"%PROGRAMW6432%\NVIDIA Corporation\NVSMI\nvml.dll",  # earlier ones
    ],
}
CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76  # CUdevice_attribute


def load(soname: str) -> ctypes.CDLL | None:
    """Looks where CNTK does: see libcntk's nvml.c, and on Windows _cntk_dlls.py."""
    names = [soname, WSL_FOLDER + soname, GKE_FOLDER + soname]
    if sys.platform == "win32":
        names = [os.path.expandvars(name) for name in ON_WINDOWS[soname]]
    for name in names:
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    return None


def ask_nvml() -> dict[str, Any]:
    """NVML sees every card, whatever CUDA_VISIBLE_DEVICES says."""
    nvml = load("libnvidia-ml.so.1")
    if not nvml:
        return {}
    # Not nvmlInitWithFlags, which nvidia-ml-py calls: the drivers that are too old lack it.
    if status := nvml.nvmlInit_v2():
        return {"nvml_status": status}
    version, count = ctypes.create_string_buffer(80), ctypes.c_uint()
    status = nvml.nvmlSystemGetDriverVersion(version, len(version))
    status = status or nvml.nvmlDeviceGetCount_v2(ctypes.byref(count))
    return {"nvml_status": status, "version": version.value.decode(), "card_count": count.value}


def ask_cuda() -> dict[str, Any]:
    """libcuda numbers the visible cards as CNTK does."""
    cuda = load("libcuda.so.1")
    if not cuda:
        return {}

    def integer(function: Any, *arguments: int) -> int:
        value = ctypes.c_int()
        function(ctypes.byref(value), *arguments)
        return value.value

    status = cuda.cuInit(0)
    cards = []
    for index in range(integer(cuda.cuDeviceGetCount) if status == 0 else 0):
        device = integer(cuda.cuDeviceGet, index)
        name, memory = ctypes.create_string_buffer(256), ctypes.c_size_t()
        cuda.cuDeviceGetName(name, len(name), device)
        cuda.cuDeviceTotalMem_v2(ctypes.byref(memory), device)
        major, minor = (
            integer(cuda.cuDeviceGetAttribute, attribute, device)
            for attribute in (CAPABILITY_MAJOR, CAPABILITY_MINOR)
        )
        cards.append([index, name.value.decode(), f"{major}.{minor}", memory.value])
    return {"cuda_status": status, "cards": cards}


if __name__ == "__main__":
    for ask in (ask_nvml, ask_cuda):
        print(json.dumps(ask()), flush=True)
