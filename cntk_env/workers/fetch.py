"""fetch.py FILE FOLDER: downloads a conda-forge package or a PyPI source archive by its name.

conda and pip do the asking, so the user's mirrors, proxies and certificates apply.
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


def from_pypi(file: str, folder: Path) -> None:
    """`pip download` would run the archive's setup.py, which no current Python can."""
    from pip._internal.commands import create_command
    from pip._internal.network.download import Downloader

    command = create_command("download")
    options, _ = command.parse_args(["--no-cache-dir"])
    with command.main_context():
        session = command.get_default_session(options)
        finder = command._build_package_finder(options, session)
        for candidate in finder.find_all_candidates(file.rpartition("-")[0]):
            if candidate.link.filename == file:
                Downloader(session, "off")(candidate.link, str(folder))
                return
    sys.exit(f"the package index does not list {file}")


if __name__ == "__main__":
    (from_pypi if sys.argv[1].endswith(".tar.gz") else from_conda_forge)(
        sys.argv[1], Path(sys.argv[2])
    )
