"""What POSIX does with flock, rename, process groups and exec, done with Windows' own calls."""

import ctypes
import os
import struct
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

assert sys.platform == "win32"

import msvcrt  # noqa: E402

GENERIC_READ_WRITE, OPEN_ALWAYS, ERROR_SHARING_VIOLATION = 0xC0000000, 4, 32
EXTENDED_LIMITS, KILL_ON_JOB_CLOSE, SILENT_BREAKAWAY_OK = 9, 0x2000, 0x1000
SET_QUOTA_AND_TERMINATE = 0x101
NO_ERROR_DIALOGS = 0x8003

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


def open_alone(path: Path, wait: bool) -> int:
    """A descriptor that keeps all others from opening the file. Like flock, children share it."""
    while (
        handle := kernel32.CreateFileW(str(path), GENERIC_READ_WRITE, 0, None, OPEN_ALWAYS, 0, None)
    ) == -1:
        if ctypes.get_last_error() != ERROR_SHARING_VIOLATION:
            raise ctypes.WinError(ctypes.get_last_error())
        if not wait:
            raise BlockingIOError
        time.sleep(0.2)
    return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)


def replace(draft: Path, path: Path) -> None:
    """A file cannot be replaced while it is being read, by another shell or a virus scanner."""
    for _ in range(50):
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(0.1)
    os.replace(draft, path)


def passing(descriptors: Sequence[int]) -> dict[str, Any]:
    """Popen's arguments in place of pass_fds."""
    handles = [msvcrt.get_osfhandle(descriptor) for descriptor in descriptors]
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    return {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})}


def tie(pid: int, descendants: bool) -> int:
    """Returns a handle. When it is closed, or we end in any way, that process is killed."""
    job: int = kernel32.CreateJobObjectW(None, None)
    flags = KILL_ON_JOB_CLOSE | (0 if descendants else SILENT_BREAKAWAY_OK)
    limits = struct.pack("16xI124x", flags)  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
    kernel32.SetInformationJobObject(job, EXTENDED_LIMITS, limits, len(limits))
    child = kernel32.OpenProcess(SET_QUOTA_AND_TERMINATE, False, pid)
    kernel32.AssignProcessToJobObject(job, child)
    kernel32.CloseHandle(child)
    return job


def silence_crashes() -> None:
    """For our children too. A dialog about a crash or a missing DLL would wait for a click."""
    kernel32.SetErrorMode(NO_ERROR_DIALOGS)
