"""fetch.py FILE FOLDER: downloads a conda-forge package by its file name."""

import sys
from pathlib import Path


def from_conda_forge(file: str, folder: Path) -> None:
    import conda_forge
    from conda.gateways.connection.download import download

    conda_forge.keep_only_the_way_to_conda_forge(folder)
    subdir, _, name = file.rpartition("/")
    download(conda_forge.address(subdir or conda_forge.NATIVE, name), str(folder / name))


if __name__ == "__main__":
    from_conda_forge(sys.argv[1], Path(sys.argv[2]))
