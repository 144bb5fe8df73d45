"""The Host protocol on Windows."""

import ctypes
import os
import re
import shutil
import stat
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from cntk_env.system.protocol import Command

assert sys.platform == "win32"

import msvcrt
import winreg

from cntk_env.system import windows_hooks
from cntk_env.system.windows_jobs import kernel32, tie

PLATFORM, PROGRAM_SUFFIX = "win-64", ".exe"
# Under strict priority, our Python 2.7 would hide conda-forge's Pythons.
CLIENT_SETTINGS = {"CONDA_CHANNEL_PRIORITY": "flexible"}
BREAK_ACTIVATION, NO_CARDS = "", "-1"  # an empty variable would be an unset one
_LISTING = r"import os; print(*map('='.join, os.environ.items()), sep='\0', end='')"
_RUN_AFTER_HOOKS = "from cntk_env.system import windows_hooks; windows_hooks.main()"
LIST_VARIABLES = [sys.executable, "-I", "-X", "utf8", "-c", _LISTING]
SITE_PACKAGES = "Lib/site-packages"
TOOL, TOOL_PREFIX = "Scripts/cntk-env.exe", "Library/lib/cntk-env"
LIBRARY_FOLDERS = ("Library/bin", "Library/lib/cntk/deps")
PROGRAM_FOLDERS = [".", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"]

GENERIC_READ_WRITE, OPEN_ALWAYS, ERROR_SHARING_VIOLATION = 0xC0000000, 4, 32
NO_ERROR_DIALOGS = 0x8003
FEATURES = {"avx": 39, "avx2": 40, "avx512f": 41}  # IsProcessorFeaturePresent's numbers
PROCESSOR_KEY = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"


def python_in(prefix: Path) -> Path:
    return prefix / ("Scripts/python.exe" if (prefix / "pyvenv.cfg").exists() else "python.exe")


def _for_cmd(word: str) -> str:
    if re.fullmatch(r"[\w.:\\/@+-]+", word):
        return word
    # Quotes protect all but %, which only a caret outside them does.
    parts = (re.sub(r'(\\*)("|$)', r"\1\1\2\2", part) for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)


def quote(*command: str | Path) -> str:
    return " ".join(_for_cmd(str(word)) for word in command)


def export(name: str, value: str) -> str:
    assignment = f'"{name}={value}"'
    if re.search('["%]', value):  # set takes no doubled quote, so carets must protect it all
        assignment = re.sub('["%^&|<>()]', r"^\g<0>", assignment)
    return f"set {assignment}"


def unset(*names: str) -> str:
    return " & ".join(export(name, "") for name in names)


def open_locked(path: Path, wait: bool, shared: bool) -> int:
    """The descriptor keeps all others from opening the file, even if the lock could be shared."""
    while (
        handle := kernel32.CreateFileW(str(path), GENERIC_READ_WRITE, 0, None, OPEN_ALWAYS, 0, None)
    ) == -1:
        if ctypes.get_last_error() != ERROR_SHARING_VIOLATION:
            raise ctypes.WinError(ctypes.get_last_error())
        if not wait:
            raise BlockingIOError
        time.sleep(0.2)
    return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)


def mount_points() -> list[Path]:
    """A mounted volume is a reparse point, and so is no plain folder."""
    return []


def is_plain_folder(entry: os.DirEntry[str]) -> bool:
    tag = entry.stat(follow_symlinks=False).st_reparse_tag
    return entry.is_dir(follow_symlinks=False) and tag != stat.IO_REPARSE_TAG_MOUNT_POINT


def replace(draft: Path, path: Path) -> None:
    """A file cannot be replaced while it is being read, by another shell or a virus scanner."""
    for _ in range(50):
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(0.1)
    os.replace(draft, path)


def delete(path: Path, trash: Path) -> None:
    """Windows can only move a running program, or any hard link to it in another environment."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        trash.mkdir(exist_ok=True)
        path.rename(trash / uuid.uuid4().hex)


def supersede(new: Path, path: Path, trash: Path) -> None:
    try:
        new.replace(path)
    except PermissionError:
        delete(path, trash)
        new.replace(path)


def alias(file: Path, name: Path) -> None:
    """A symbolic link takes a privilege."""
    shutil.copyfile(file, name)


def passing(descriptors: Sequence[int]) -> dict[str, Any]:
    handles = [msvcrt.get_osfhandle(descriptor) for descriptor in descriptors]
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    return {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})}


def detached() -> dict[str, Any]:
    # Children inherit this. A dialog about a crash or a missing DLL would wait for a click.
    kernel32.SetErrorMode(NO_ERROR_DIALOGS)
    return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}


def killer(pid: int) -> Callable[[], object]:
    return partial(kernel32.TerminateJobObject, tie(pid, descendants=True), 1)


def after_hooks(command: Command) -> list[str | Path]:
    return [sys.executable, "-I", "-c", _RUN_AFTER_HOOKS, *command]


def become_after_hooks(command: Command, variables: dict[str, str]) -> NoReturn:
    os.environ.clear()
    os.environ.update(variables)
    sys.exit(windows_hooks.run(list(map(str, command))))


def cpu_info() -> dict[str, str]:
    with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, PROCESSOR_KEY) as key:
        name = winreg.QueryValueEx(key, "ProcessorNameString")[0].strip()
    # Before version 2004, Windows 10 denies every feature, so SSE4.1 is taken for granted.
    flags = [flag for flag, n in FEATURES.items() if kernel32.IsProcessorFeaturePresent(n)]
    return {"model name": name, "flags": " ".join(["sse4_1", *flags])}


def processors() -> int:
    return os.cpu_count() or 1


def in_container() -> bool:
    return False
