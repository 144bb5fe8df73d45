"""The operating system: `host` for what differs between Linux and Windows; processes and files."""

import sys

from cntk_env.errors import CntkEnvError
from cntk_env.system.protocol import Host

if sys.platform == "win32":
    from cntk_env.system import windows as _this_system
else:
    from cntk_env.system import linux as _this_system

LINUX_64, WIN_64 = "linux-64", "win-64"  # conda's names
host: Host = _this_system


def require_linux(what: str) -> None:
    if host.PLATFORM != LINUX_64:
        raise CntkEnvError(f"{what} needs Linux or WSL2")
