"""fetch.py FILE FOLDER: downloads a conda-forge package by its file name.

conda does the asking, so the user's mirrors, proxies and certificates apply.
"""

import sys
from pathlib import Path


def from_conda_forge(file: str, folder: Path) -> None:
    from conda.base.context import context
    from conda.gateways.connection.download import download
    from conda.models.channel import Channel

    context.__init__()
    platform, _, name = file.rpartition("/")
    url = Channel(f"conda-forge/{platform or 'linux-64'}").url(with_credentials=True)
    download(f"{url}/{name}", str(folder / name))


if __name__ == "__main__":
    from_conda_forge(sys.argv[1], Path(sys.argv[2]))
