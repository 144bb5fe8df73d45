"""Readies the process for CNTK's DLLs, activated or not. `import cntk` calls it."""

import ctypes
import os
import sys

PF_AVX2_INSTRUCTIONS_AVAILABLE = 40
MKL_AVX2 = "5"
MKL_SETTINGS = ("MKL_DEBUG_CPU_TYPE", "MKL_CBWR", "MKL_ENABLE_INSTRUCTIONS")

asked_for_avx2 = False  # for the doctor: this MKL has no call that tells which code it runs


def search_path(path):
    # type: (str) -> str
    """Windows has no RUNPATH, and CNTK loads most of its DLLs late, through PATH."""
    library = os.path.join(sys.prefix, "Library")
    # Library\bin first: its zlib.dll and libiomp5md.dll, if any, are newer, and others need them.
    first = [os.path.join(library, "bin"), os.path.join(library, r"lib\cntk\deps")]
    # Drivers before the DCH ones keep nvml.dll off PATH.
    programs = os.environ.get("PROGRAMW6432", r"C:\Program Files")
    last = [programs + r"\NVIDIA Corporation\NVSMI", os.path.join(library, r"lib\cntk\fallback")]
    theirs = [entry for entry in path.split(";") if entry and entry not in first + last]
    return ";".join(first + theirs + last)


def wants_avx2():
    # type: () -> bool
    """MKL takes its slowest code on every processor that is not Intel's."""
    return bool(
        os.environ.get("CNTK_ENV_NO_TUNING", "0") in ("", "0")
        and not any(os.environ.get(name) for name in MKL_SETTINGS)
        and "GenuineIntel" not in os.environ.get("PROCESSOR_IDENTIFIER", "")
        and ctypes.windll.kernel32.IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)
    )


def prepare():
    # type: () -> None
    global asked_for_avx2
    os.environ["PATH"] = search_path(os.environ.get("PATH", ""))
    # For a card newer than the release, the driver compiles CNTK; this keeps the result.
    os.environ.setdefault("CUDA_CACHE_MAXSIZE", "4294967296")
    try:
        mkl = ctypes.CDLL("mklml.dll")  # left to CNTK, a failure is a crash in the first training
    except OSError:
        raise ImportError(  # noqa: B904
            "mklml.dll, or the msvcr120.dll or libiomp5md.dll that it needs, does not load; "
            "`cntk-env doctor` tells which"
        )
    asked_for_avx2 = wants_avx2()
    if asked_for_avx2:
        # MKL reads it once, when it first computes. It must not reach other programs, which may
        # run on another machine.
        os.environ["MKL_DEBUG_CPU_TYPE"] = MKL_AVX2
        one = (ctypes.c_float * 1)()
        mkl.cblas_sdot(1, one, 1, one, 1)
        del os.environ["MKL_DEBUG_CPU_TYPE"]
