"""Compares a GPU with the CPU on each kind of work in gpu_work.py."""

import ctypes
import json
import sys
import time

import cntk
import numpy

MYPY = False
if MYPY:
    from typing import Any, Dict

# CNTK causes these and goes on rightly: no error; memory that runs out while it tries algorithms;
# and the launch of a kernel for an empty matrix.
HARMLESS = (0, 2, 9)


def require_no_cuda_error():
    # type: () -> None
    """On Windows and with CUDA 9, a launch that fails raises nothing by itself."""
    import probe  # type: ignore[import-not-found]

    runtime = ctypes.CDLL(probe.first_loaded("cudart") or "")
    status = runtime.cudaGetLastError()
    if status not in HARMLESS:
        runtime.cudaGetErrorString.restype = ctypes.c_char_p
        text = runtime.cudaGetErrorString(status).decode()
        raise RuntimeError("CUDA failure {}: {}".format(status, text))


def difference(work, device):
    # type: (Any, Any) -> float
    """NaN stays NaN."""
    found = work(device)
    require_no_cuda_error()
    pairs = zip(found, work(cntk.cpu()))
    return float(numpy.max([abs(one - right).max() / abs(right).max() for one, right in pairs]))


def compare(device, deadline, chosen=()):
    # type: (Any, float, Any) -> Dict[str, Any]
    """It starts no work after the deadline. A line before each tells what hung or crashed."""
    import gpu_work  # type: ignore[import-not-found]

    report = {"differences": {}, "allowed": {}, "errors": {}, "left_out": []}  # type: Dict[str, Any]
    for name, work, allowed in chosen or gpu_work.all_work():
        if time.time() > deadline:
            report["left_out"].append(name)
            continue
        sys.stdout.write("\n" + json.dumps({"working_on": name}) + "\n")
        sys.stdout.flush()
        try:
            report["differences"][name] = difference(work, device)
        except (RuntimeError, ValueError, MemoryError) as error:
            report["errors"][name] = str(error).split("\n")[0].split(" ; GPU=")[0]
        if allowed:
            report["allowed"][name] = allowed
    return report
