"""Writing and locking files so that a killed process or a full disk loses nothing."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.system import host
from cntk_env.system.progress import say

# Children inherit these, so a lock outlives a killed cntk-env for as long as its installer runs.
held_locks: list[int] = []


def absolute(given: Path | str) -> Path:
    """Reads a path as a shell does, which leaves ~NAME as it is if there is no such user."""
    return Path(os.path.abspath(os.path.expanduser(given)))


def write_atomically(path: Path, text: str) -> None:
    path = path.resolve()  # write through a link, as dotfile managers make them
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_text(text, "utf-8", "surrogateescape", newline="")
        if path.exists():
            shutil.copymode(path, draft)
        host.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, indent=1) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise CntkEnvError(f"{path} is not valid JSON: {error}") from None


def read_versioned(path: Path, newest: int) -> Any:
    """Reads one of our own JSON files, unless a later cntk-env wrote it."""
    value = read_json(path)
    if not isinstance(value, dict) or value.get("format") not in range(1, newest + 1):
        raise CntkEnvError(f"{path} is not in a format that this cntk-env knows; upgrade cntk-env")
    return value


@contextmanager
def working_folder(prefix: str = "cntk-", inside: Path | None = None) -> Iterator[str]:
    """Gives a child an empty one. Windows may hold it for a moment after the child has ended."""
    folder = tempfile.mkdtemp(prefix=prefix, dir=inside)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def lock(path: Path, waiting: str | None, shared: bool = False) -> Iterator[None]:
    """Holds a lock file. If it is taken: waits and says so, or raises BlockingIOError."""
    try:
        descriptor = host.open_locked(path, False, shared)
    except BlockingIOError:
        if waiting is None:
            raise
        say(waiting)
        descriptor = host.open_locked(path, True, shared)
    held_locks.append(descriptor)
    try:
        yield
    finally:
        held_locks.remove(descriptor)
        os.close(descriptor)
