"""fetch.py WHAT COPY: downloads an https address, or a conda-forge package by its file name."""

import sys
from pathlib import Path

import conda_forge
from conda.gateways.connection.download import download


def fetch(what: str, copy: Path) -> None:
    conda_forge.keep_only_the_way_to_conda_forge(copy.parent)
    if not what.startswith("https:"):
        subdir, _, name = what.rpartition("/")
        what = conda_forge.address(subdir or conda_forge.LINUX, name)
    download(what, str(copy))


if __name__ == "__main__":
    fetch(sys.argv[1], Path(sys.argv[2]))
