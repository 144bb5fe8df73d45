"""Search paths in the user's variables."""

import os
from pathlib import Path

from cntk_env.doctor.facts import Facts
from cntk_env.system import host


def entries(facts: Facts, name: str) -> list[Path]:
    return [Path(entry) for entry in facts.variables.get(name, "").split(os.pathsep) if entry]


def without(facts: Facts, name: str, unwanted: list[Path]) -> str:
    """Returns the command that takes these folders out of the variable in the user's shell."""
    gone = {folder.resolve() for folder in unwanted}
    listed = (entry for entry in os.environ.get(name, "").split(os.pathsep) if entry)
    kept = [entry for entry in listed if Path(entry).resolve() not in gone]
    return host.export(name, os.pathsep.join(kept)) if kept else host.unset(name)


def modules_in(folder: Path) -> list[str]:
    """Tells which of CNTK and the packages that it imports Python would find there."""
    return [
        name
        for name in ("cntk", "_cntk_py", "numpy", "scipy")
        if any(folder.glob(f"{name}/__init__.py*"))
        or any(path.suffix in (".py", ".pyc", ".so", ".pyd") for path in folder.glob(f"{name}.*"))
    ]
