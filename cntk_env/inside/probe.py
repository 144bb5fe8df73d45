"""Loads CNTK step by step for the doctor, and prints a line of JSON after each step.

Whatever step hangs or crashes, the lines before it are there.
"""

import ctypes
import fnmatch
import json
import os
import site
import sys

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

LIBRARY_START, PLUGINS = ("", "Cntk.*.dll") if sys.platform == "win32" else ("lib", "Cntk.*.so")
ANSI = sys.platform == "win32" and sys.version_info[0] == 2  # paths are bytes, in the code page


class LinkMap(ctypes.Structure):
    """The public start of glibc's struct link_map, which is what dlopen returns."""

    _fields_ = (
        ("address", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("dynamic", ctypes.c_void_p),
        ("next", ctypes.c_void_p),
    )


class MklVersion(ctypes.Structure):
    _fields_ = (
        ("numbers", ctypes.c_int * 3),
        ("status", ctypes.c_char_p),
        ("build", ctypes.c_char_p),
        ("processor", ctypes.c_char_p),
        ("platform", ctypes.c_char_p),
    )


def report(**facts):
    # type: (Any) -> None
    options = {"encoding": "mbcs"} if ANSI else {}  # type: Dict[str, Any]
    sys.stdout.write("\n" + json.dumps(facts, **options) + "\n")
    sys.stdout.flush()


def loaded_dlls():
    # type: () -> List[Any]
    """The paths, as the running Python's own str."""
    system = ctypes.CDLL("kernel32")
    modules, size = (ctypes.c_void_p * 1024)(), ctypes.c_uint()
    this_process, name = ctypes.c_void_p(-1), ctypes.create_unicode_buffer(32768)
    system.K32EnumProcessModules(this_process, modules, ctypes.sizeof(modules), ctypes.byref(size))
    return [
        name.value.encode("mbcs") if ANSI else name.value
        for module in modules
        if module and system.GetModuleFileNameW(ctypes.c_void_p(module), name, len(name))
    ]


def loaded():
    # type: () -> List[str]
    """The libraries under the names that found them; /proc/self/maps has only the links' ends."""
    if sys.platform == "win32":
        return loaded_dlls()
    paths, address = [], ctypes.CDLL(None)._handle
    while address:
        entry = LinkMap.from_address(address)
        name = entry.name if sys.version_info[0] == 2 else os.fsdecode(entry.name)
        if name.startswith("/"):
            paths.append(name)
        address = entry.next
    return paths


def first_loaded(start):
    # type: (str) -> Optional[str]
    start = LIBRARY_START + start
    return next((path for path in loaded() if os.path.basename(path).startswith(start)), None)


def onednn(folder):
    # type: (str) -> Any
    """Gives its version, or why it does not load. None if this CNTK has none."""
    if not os.path.exists(os.path.join(folder, "libcntk-onednn.so")):
        return None
    try:
        version = ctypes.CDLL(os.path.join(folder, "libcntk-onednn.so")).dnnl_version
    except OSError as error:
        return {"error": str(error)}
    version.restype = ctypes.POINTER(ctypes.c_int)
    return {"version": ".".join(map(str, version()[:2]))}


def tuning(path):
    # type: (str) -> Dict[str, Any]
    mkl, version = ctypes.CDLL(path), MklVersion()
    mkl.MKL_Get_Version(ctypes.byref(version))
    return {
        "path": version.processor.decode(),
        "threads": mkl.MKL_Get_Max_Threads(),
        "onednn": onednn(os.path.dirname(path)) if first_loaded("cntk-engine") else None,
        "asked_for_avx2": getattr(sys.modules.get("_cntk_dlls"), "asked_for_avx2", False),
    }


def main():
    # type: () -> None
    del sys.path[0]  # this folder
    report(python=sys.version.split()[0], path=sys.path, user_site=getattr(site, "USER_SITE", None))
    try:
        import cntk
    finally:
        report(loaded=loaded(), dll_path=os.environ.get("PATH", ""))
    report(version=cntk.__version__)

    core, mkl = first_loaded("Cntk.Core"), first_loaded("mklml")
    if mkl:
        report(tuning=tuning(mkl))
    refused = {}
    folder = os.path.dirname(core or "/")
    for name in fnmatch.filter(sorted(os.listdir(folder)), PLUGINS):
        try:
            ctypes.CDLL(os.path.join(folder, name))
        except OSError as error:
            refused[name] = str(error)
    report(loaded=loaded(), refused=refused)


if __name__ == "__main__":
    main()
