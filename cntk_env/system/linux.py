"""The Host protocol on Linux."""

import os
import re
import shlex
import shutil
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from cntk_env.system.protocol import Command

assert sys.platform != "win32"

import fcntl

PLATFORM, PROGRAM_SUFFIX, NO_CARDS = "linux-64", "", ""
# Open MPI's post-link script redirects to an unquoted $PREFIX, which bash would split at a space.
CLIENT_SETTINGS = {"POSIXLY_CORRECT": "1"}
BREAK_ACTIVATION = "'\"$`"
LIST_VARIABLES = ["/usr/bin/env", "-0"]
SITE_PACKAGES = "lib/python[23].*/site-packages"
TOOL, TOOL_PREFIX = "bin/cntk-env", "lib/cntk-env"
LIBRARY_FOLDERS = ("lib/cntk/lib", "lib/cntk/deps")
PROGRAM_FOLDERS = ["bin"]


def replace(draft: Path, path: Path) -> None:
    draft.replace(path)


def python_in(prefix: Path) -> Path:
    return prefix / "bin/python"


def quote(*command: str | Path) -> str:
    return shlex.join(map(str, command))


def export(name: str, value: str) -> str:
    return f"export {name}={shlex.quote(value)}"


def unset(*names: str) -> str:
    return quote("unset", *names)


def open_locked(path: Path, wait: bool, shared: bool) -> int:
    with path.open("ab+") as file:
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(file, kind | (0 if wait else fcntl.LOCK_NB))
        return os.dup(file.fileno())


def mount_points() -> list[Path]:
    """os.path.ismount misses a folder that is bound from the same file system."""
    places = (
        line.split(b" ")[4] for line in Path("/proc/self/mountinfo").read_bytes().splitlines()
    )
    plain = (re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), x) for x in places)
    return [Path(os.fsdecode(place)) for place in plain]


def is_plain_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


def delete(path: Path, trash: Path) -> None:
    path.unlink(missing_ok=True)


def supersede(new: Path, path: Path, trash: Path) -> None:
    new.replace(path)


def alias(file: Path, name: Path) -> None:
    name.symlink_to(file)


def passing(descriptors: Sequence[int]) -> dict[str, Any]:
    return {"pass_fds": descriptors}


def detached() -> dict[str, Any]:
    return {"start_new_session": True}


def killer(pid: int) -> Callable[[], object]:
    return partial(os.killpg, pid, signal.SIGKILL)


def after_hooks(command: Command) -> list[str | Path]:
    shell = shutil.which("bash") or "/bin/sh"  # other packages' hooks assume bash
    script = Path(__file__).with_name("run_hooks.sh").read_text("utf-8")
    return [shell, "-c", script, "cntk-env", *command]


def become_after_hooks(command: Command, variables: dict[str, str]) -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them; exec would hand that on
        signal.signal(number, signal.SIG_DFL)
    arguments = tuple(after_hooks(command))
    os.execve(arguments[0], arguments, variables)


def cpu_info() -> dict[str, str]:
    first = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    pairs = (line.partition(":") for line in first.splitlines())
    return {name.strip(): value.strip() for name, _, value in pairs}


def processors() -> int:
    return len(os.sched_getaffinity(0))


def in_container() -> bool:
    return any(map(os.path.exists, ("/.dockerenv", "/run/.containerenv"))) or any(
        name in os.environ for name in ("container", "KUBERNETES_SERVICE_HOST", "APPTAINER_NAME")
    )
