"""Adapters for the workers, whose Python lacks the libraries that adapters.py imports."""

import subprocess
import sys
from pathlib import Path
from typing import Any

NATIVE = "linux-64"


def solve(
    requirement_sets: list[list[str]], channel: Path, platform: str = NATIVE
) -> list[dict[str, Any]]:
    import conda_forge

    ours = channel if platform == NATIVE else None
    return list(conda_forge.solve(requirement_sets, ours, platform))


def from_pypi(file: str, folder: Path) -> None:
    name, _, version = file.removesuffix(".tar.gz").rpartition("-")
    program = [sys.executable, str(Path(__file__).parent.parent / "workers/download_sdist.py")]
    subprocess.run([*program, "--no-deps", "--dest", folder, f"{name}=={version}"], check=True)
