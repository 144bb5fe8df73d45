"""Replaces some of an environment's files, so that a kill at any moment can be made good.

The new files first gather in a folder of ours. Writing the plan there commits the change: from then
on, whoever takes the environment's lock completes it. Each file then arrives by one renaming, so a
running job never finds one missing or half written.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cntk_env.system import files, host, trees

INCOMING, FORMAT = "etc/cntk/incoming", 1
PLAN = f"{INCOMING}/plan.json"


def is_pending(prefix: Path) -> bool:
    return (prefix / PLAN).exists()


def place_for(prefix: Path, number: int) -> Path:
    """Says where the plan's new file of that number waits."""
    (prefix / INCOMING).mkdir(parents=True, exist_ok=True)
    return prefix / INCOMING / str(number)


def commit(prefix: Path, new: Iterable[Path], gone: Iterable[Path]) -> None:
    """The paths are relative to the prefix."""
    plan = {"format": FORMAT, "new": [*map(str, new)], "gone": [*map(str, gone)]}
    files.write_json(prefix / PLAN, plan)


def _delete(prefix: Path, name: Path) -> None:
    """A module's compiled forms go with it, and so do the folders that it leaves empty."""
    path = prefix / name
    host.delete(path, prefix.parent / trees.TRASH)
    if path.suffix == ".py":
        cache = path.parent / "__pycache__"
        for compiled in (path.with_suffix(".pyc"), *cache.glob(f"{path.stem}.*.pyc")):
            compiled.unlink(missing_ok=True)
        with suppress(OSError):
            cache.rmdir()
    with suppress(OSError):  # not empty
        for folder in name.parents[:-1]:
            (prefix / folder).rmdir()


def settle(prefix: Path) -> bool:
    """Completes a change that was committed, and drops one that was not. Tells which it was."""
    is_committed = is_pending(prefix)
    if is_committed:
        plan = files.read_versioned(prefix / PLAN, FORMAT)
        for number, name in enumerate(plan["new"]):
            if os.path.lexists(waiting := prefix / INCOMING / str(number)):
                (prefix / name).parent.mkdir(parents=True, exist_ok=True)
                host.supersede(waiting, prefix / name, prefix.parent / trees.TRASH)
        for name in plan["gone"]:
            _delete(prefix, Path(name))
    trees.delete(prefix / INCOMING)
    if is_committed:
        trees.delete(prefix.parent / trees.TRASH)
    return is_committed
