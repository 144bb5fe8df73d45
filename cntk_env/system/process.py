"""Child processes: installers, whose output goes to a log, and probes, which get a time limit."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.system import files, host
from cntk_env.system.protocol import Command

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


def run_logged(
    command: Command, log: Path, what: str, env: Mapping[str, str], cwd: Path | None = None
) -> None:
    with log.open("ab") as output:
        output.write(os.fsencode(f"$ {host.quote(*command)}\n"))
        output.flush()
        streams: dict[str, Any] = {"stdin": DEVNULL, "stdout": output, "stderr": output}
        status = subprocess.call(
            command, env=env, cwd=cwd, **streams | host.passing(files.held_locks)
        )
    if status == 0:
        return
    if crash := Outcome(status, "", "", 0).crash:
        with log.open("a") as output:
            output.write(f"It was killed by {crash}.\n")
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
        """Finds the JSON objects that it printed, one a line, among what its libraries print."""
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
        """Names the signal, or on Windows the exception, that ended it."""
        if self.status and self.status >= 0xC0000000:
            return EXCEPTIONS.get(self.status, f"exception {self.status:#x}")
        return self.signal.name if self.signal else None

    @property
    def failure(self) -> str:
        """Says how it went wrong, as the end of a sentence."""
        if self.status is None:
            return f"gave no answer in {self.limit:g} s"
        if self.crash:
            return f"was killed by {self.crash}"
        # CNTK appends a C++ call stack to its messages.
        lines = self.stderr.split("[CALL STACK]")[0].strip().splitlines()
        lines = [line for line in lines if re.match(r"[\w.]+Error: ", line)] or lines
        return f"failed: {lines[-1].strip()}" if lines else f"exited with status {self.status}"


@contextmanager
def interrupted_when_told_to_end() -> Iterator[None]:
    """SIGTERM and SIGHUP then act as Ctrl-C does, and so leave nothing behind."""
    numbers = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    is_main = threading.current_thread() is threading.main_thread()
    ours = [each for each in numbers if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)


def stop_probes() -> None:
    """Ctrl-C reaches neither a probe, which has a session of its own, nor the thread that waits."""
    for kill in list(_running.values()):
        with suppress(ProcessLookupError):
            kill()


def probe(
    command: Command, limit: float, env: Mapping[str, str] | None = None, cwd: str | None = None
) -> Outcome:
    """Runs something that may hang or crash. Files, not pipes: a grandchild cannot hold us up."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        streams: dict[str, Any] = {"stdin": DEVNULL, "stdout": stdout, "stderr": stderr}
        try:
            child = subprocess.Popen(command, env=env, cwd=cwd, **streams | host.detached())
        except OSError as error:
            return Outcome(127, "", f"{command[0]}: {error.strerror}", limit)
        _running[child.pid] = host.killer(child.pid)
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
