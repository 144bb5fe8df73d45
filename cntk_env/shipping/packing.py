"""Packs an environment into one archive, with conda-pack."""

import os
import shutil
from pathlib import Path

from cntk_env.environments.base import Environment
from cntk_env.errors import CntkEnvError
from cntk_env.state import toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system.progress import step

SUFFIX = ".tar.gz"


def pack(
    home: LockedHome, environment: Environment, archive: Path, destination: str | None
) -> None:
    """With a destination, the archive works in that folder without conda-unpack."""
    if not environment.packages:
        raise CntkEnvError(f"{environment.prefix} is no conda environment; use `cntk-env wheels`")
    if os.path.lexists(archive):
        raise CntkEnvError(f"{archive} exists, and was left as it is; choose another --output")
    toolchain.ensure(home)
    draft = archive.absolute().with_name(f".{os.getpid()}.{archive.name}")
    command: list[str | Path] = ["-m", "conda_pack.cli", "-p", environment.prefix, "-o", draft]
    command += ["--format", "tar.gz", "--compress-level", "1", "--n-threads", "-1", "--quiet"]
    # micromamba lists .pyc files that it did not write.
    command += ["--ignore-missing-files", *(["--dest-prefix", destination] if destination else [])]
    try:
        with step(f"Packing {environment.title}"):
            toolchain.run(home, command, home.new_log("pack"), f"pack {environment.prefix}")
        archive.touch(exist_ok=False)  # it gets the usual rights, which conda-pack does not give
        shutil.copymode(archive, draft)
        draft.replace(archive)
    finally:
        draft.unlink(missing_ok=True)
