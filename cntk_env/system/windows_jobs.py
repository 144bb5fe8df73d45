"""Windows' job objects, by which a child ends when we do."""

import ctypes
import struct
import sys

assert sys.platform == "win32"

EXTENDED_LIMITS, KILL_ON_JOB_CLOSE, SILENT_BREAKAWAY_OK = 9, 0x2000, 0x1000
SET_QUOTA_AND_TERMINATE = 0x101

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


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
