"""py-rattler often crashes while a process shuts down, so its users end without that."""

import os
import sys
from typing import NoReturn


def leave(status: int) -> NoReturn:
    sys.stdout.flush()
    if sys.platform == "win32":  # there, _exit still has each DLL shut down
        import _winapi

        _winapi.TerminateProcess(_winapi.GetCurrentProcess(), status)
    os._exit(status)
