"""python -m cntk_kernel -f FILE: starts an activated kernel of the environment that it is in.

Jupyter passes the connection file after -f. VS Code drops both words, and appends --f=FILE.
"""

import os
import sys


def run_on_windows(command):
    # type: (list[str]) -> int
    """Windows has no exec. The kernel ends with this process, whose job it is part of."""
    import ctypes
    import signal
    import struct
    import subprocess

    kernel32 = ctypes.CDLL("kernel32")
    job, kill_on_close = kernel32.CreateJobObjectW(None, None), struct.pack("16xI124x", 0x2000)
    kernel32.SetInformationJobObject(job, 9, kill_on_close, len(kill_on_close))
    kernel32.AssignProcessToJobObject(job, ctypes.c_void_p(-1))
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, close_fds=False)  # Jupyter has passed handles


if __name__ == "__main__":
    words = [part for word in sys.argv[1:] for part in word.replace("--f=", "-f\0", 1).split("\0")]
    if "-f" not in words[:-1]:
        sys.exit("usage: python -m cntk_kernel -f CONNECTION_FILE")
    at = words.index("-f")
    start = ["kernel-start", "--prefix", sys.prefix, words[at + 1]] + words[:at] + words[at + 2 :]
    if os.name == "nt":
        sys.exit(run_on_windows([sys.prefix + r"\Scripts\cntk-env.exe"] + start))
    os.execv(sys.prefix + "/bin/cntk-env", ["cntk-env"] + start)
