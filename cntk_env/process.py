"""Child processes: installers, whose output goes to a log, and probes, which get a time limit."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cntk_env import files
from cntk_env.errors import CntkEnvError
from cntk_env.shell import quote as quote

if sys.platform == "win32":
    from cntk_env import windows

Command = Sequence[str | Path]
NEARLY_FULL = 64 << 20
TRACEBACK = re.compile(r"^Traceback .*\n(?: .*\n)+", re.MULTILINE)

# The exit codes of a crash on Windows.
EXCEPTIONS = {
    0xC0000005: "EXCEPTION_ACCESS_VIOLATION",
    0xC000001D: "EXCEPTION_ILLEGAL_INSTRUCTION",
    0xC0000135: "STATUS_DLL_NOT_FOUND",
    0xC0000409: "STATUS_STACK_BUFFER_OVERRUN",
    0xC06D007E: "ERROR_MOD_NOT_FOUND",
    0xC06D007F: "ERROR_PROC_NOT_FOUND",
}

_running: dict[int, Callable[[], object]] = {}  # by process id, what kills each probe


def run_logged(command: Command, log: Path, what: str, env: Mapping[str, str]) -> None:
    with log.open("ab") as output:
        output.write(os.fsencode(f"$ {quote(*command)}\n"))
        output.flush()
        status = subprocess.call(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=env,
            **files.sharing_locks(),
        )
    if status == 0:
        return
    text = log.read_text("utf-8", "replace")
    if "No space left on device" in text or shutil.disk_usage(log.parent).free < NEARLY_FULL:
        cause = "no space left on the disk. Free some and run the same command again."
    else:
        # A traceback's frames are for the log; its last line is the cause.
        lines = [line for line in TRACEBACK.sub("", text).splitlines() if line.strip()][-15:]
        cause = "the log ends:\n" + "\n".join("  | " + line[:300] for line in lines)
    raise CntkEnvError(f"could not {what}: {cause}\nFull log: {log}")


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None when the time ran out
    stdout: str
    stderr: str
    limit: float

    @property
    def reports(self) -> list[Any]:
        """The JSON objects that it printed, one a line, among whatever its libraries print."""
        found = []
        for line in self.stdout.splitlines():
            if line.startswith('{"'):
                with suppress(ValueError):
                    found.append(json.loads(line))
        return found

    @property
    def signal(self) -> signal.Signals | None:
        return signal.Signals(-self.status) if self.status and self.status < 0 else None

    @property
    def crash(self) -> str | None:
        """The name of the signal, or on Windows of the exception, that ended it."""
        if self.status and self.status >= 0xC0000000:
            return EXCEPTIONS.get(self.status, f"exception {self.status:#x}")
        return self.signal.name if self.signal else None

    @property
    def failure(self) -> str:
        """How it went wrong, as the end of a sentence."""
        if self.status is None:
            return f"gave no answer in {self.limit:g} s"
        if self.crash:
            return f"was killed by {self.crash}"
        # CNTK appends a C++ call stack to its messages.
        lines = self.stderr.split("[CALL STACK]")[0].strip().splitlines()
        lines = [line for line in lines if re.match(r"[\w.]+Error: ", line)] or lines
        return f"failed: {lines[-1].strip()}" if lines else f"exited with status {self.status}"


def stop_probes() -> None:
    """Ctrl-C reaches neither a probe, which has a session of its own, nor the thread that waits."""
    for kill in list(_running.values()):
        with suppress(ProcessLookupError):
            kill()


def detached() -> dict[str, Any]:
    """Popen's arguments for a child that Ctrl-C and a closed terminal do not reach."""
    if sys.platform == "win32":
        windows.silence_crashes()
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def _killer(pid: int) -> Callable[[], object]:
    """What ends a detached child, with all that it has started."""
    if sys.platform == "win32":
        return partial(windows.kernel32.TerminateJobObject, windows.tie(pid, descendants=True), 1)
    return partial(os.killpg, pid, signal.SIGKILL)


def probe(
    command: Command, limit: float, env: Mapping[str, str] | None = None, cwd: str | None = None
) -> Outcome:
    """Runs something that may hang or crash. Files, not pipes: a grandchild cannot hold us up."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=env,
                cwd=cwd,
                **detached(),
            )
        except OSError as error:
            return Outcome(127, "", f"{command[0]}: {error.strerror}", limit)
        _running[child.pid] = _killer(child.pid)
        try:
            status = child.wait(limit)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            kill = _running.pop(child.pid)
            if child.returncode is None:
                kill()
                # A process that is stuck in the driver does not die even of that.
                with suppress(subprocess.TimeoutExpired):
                    child.wait(1)
        stdout.seek(0)
        stderr.seek(0)
        out, err = (stream.read().decode("utf-8", "replace") for stream in (stdout, stderr))
    return Outcome(status, out, err, limit)


def probe_limit(usual: float) -> float:
    """CNTK_ENV_TIMEOUT replaces each probe's own limit, for slow file systems and for tests."""
    text = os.environ.get("CNTK_ENV_TIMEOUT") or str(usual)
    try:
        return float(text)
    except ValueError:
        raise CntkEnvError(f"CNTK_ENV_TIMEOUT must be a number of seconds, not {text!r}") from None
