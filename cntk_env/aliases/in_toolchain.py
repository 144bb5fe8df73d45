"""Adapters for the workers, whose Python lacks the libraries that adapters.py imports."""

import subprocess
import sys
from pathlib import Path


def from_pypi(file: str, folder: Path) -> None:
    name, _, version = file.removesuffix(".tar.gz").rpartition("-")
    program = [sys.executable, str(Path(__file__).parent.parent / "workers/download_sdist.py")]
    subprocess.run([*program, "--no-deps", "--dest", folder, f"{name}=={version}"], check=True)
