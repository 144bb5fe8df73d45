"""What the first-activation check remembers, for one user, host and environment.

Only this module writes the record. The hook's first-check.sh finds the same folder, and starts no
Python if the one line of .latest is the present state.
"""

import json
import os
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from cntk_env.check import Checkable
from cntk_env.errors import CntkEnvError
from cntk_env.state.home import Home
from cntk_env.system import files

FORMAT = 1


def _has_passing_name() -> bool:
    """A container gets a new host name each time that it starts."""
    marks = ("/.dockerenv", "/run/.containerenv")
    return any(map(os.path.exists, marks)) or bool(
        {"container", "KUBERNETES_SERVICE_HOST"} & set(os.environ)
    )


class Record:
    def __init__(self, home: Home, environment: Checkable) -> None:
        # The folders mirror the prefix. The names start with a dot, to stay clear of nested ones.
        prefix = environment.prefix
        drive = prefix.drive.strip(":\\")
        within = Path(drive, *prefix.parts[1:])
        self.folder = home / "checks" / socket.gethostname() / within
        if _has_passing_name() and not self.folder.exists():
            self.folder = home / "checks/.container" / within
        self.lock_file = self.folder / ".lock"
        self.log = self.folder / ".log"
        self._seen = self.folder / ".seen"
        self._result = self.folder / ".result.json"
        self._latest = self.folder / ".latest"
        self._installed = environment.installed_at

    def _is_current(self, path: Path) -> bool:
        """Tells whether the file is about this environment, and not an earlier one there."""
        return path.exists() and path.stat().st_mtime >= self._installed

    def _write(self, path: Path, text: str) -> None:
        files.write_atomically(path, text)
        moment = max(time.time(), self._installed + 1)  # the file server's clock may be ahead
        os.utime(path, (moment, moment))

    def seen(self) -> list[str]:
        """Lists the states, as the hook describes them, whose result the user has been shown."""
        if not self._is_current(self._seen):
            return []
        return self._seen.read_text("utf-8", "surrogateescape").splitlines()[1:]

    def mark_seen(self, state: str) -> None:
        lines = dict.fromkeys([f"format {FORMAT}", *self.seen(), state])
        self._write(self._seen, "\n".join(lines) + "\n")
        self._write(self._latest, state + "\n")

    def load(self) -> Any:
        """Returns the last check, or None. It has a `state`, and a `result` once it has ended."""
        with suppress(CntkEnvError):  # a damaged record only means that the check runs again
            if self._is_current(self._result):
                return files.read_versioned(self._result, FORMAT)
        return None

    def save(self, state: str, **fields: object) -> None:
        record = {"format": FORMAT, "state": state, "time": time.strftime("%Y-%m-%d %H:%M")}
        self._write(self._result, json.dumps(record | fields, indent=1))

    def is_running(self) -> bool:
        try:
            with files.lock(self.lock_file, waiting=None):
                return False
        except BlockingIOError:
            return True

    def forget(self) -> None:
        for path in (self._latest, self._seen, self._result, self.log, self.lock_file):
            path.unlink(missing_ok=True)
