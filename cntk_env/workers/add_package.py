"""add_package.py FILE SHA256 WORK: adds a pure Python package of conda-forge's, and no other."""

import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

import conda_forge
from conda.gateways.connection.download import download
from conda_package_handling.api import extract


def add(file: str, sha256: str, work: str) -> None:
    subdir, name = file.split("/")
    with tempfile.TemporaryDirectory(dir=work) as folder:
        conda_forge.keep_only_the_way_to_conda_forge(Path(folder))
        download(conda_forge.address(subdir, name), f"{folder}/{name}", sha256=sha256)
        extract(f"{folder}/{name}", f"{folder}/unpacked")
        site = sysconfig.get_path("purelib")
        shutil.copytree(f"{folder}/unpacked/site-packages", site, dirs_exist_ok=True)


if __name__ == "__main__":
    add(*sys.argv[1:])
