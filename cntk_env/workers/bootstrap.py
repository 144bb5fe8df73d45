"""bootstrap.py PREFIX CACHE SPEC...: installs conda-forge packages where there is no conda."""

import asyncio
import os
import sys
from pathlib import Path

import rattler
from leaving import leave


async def install(prefix: str, cache: Path, specs: list[str]) -> None:
    gateway, virtual = rattler.Gateway(cache / "repodata"), rattler.VirtualPackage.detect()
    mirror = os.environ.get("CONDA_CHANNEL_ALIAS")
    channel = f"{mirror.rstrip('/')}/conda-forge" if mirror else "conda-forge"
    records = await rattler.solve([channel], specs, gateway=gateway, virtual_packages=virtual)
    await rattler.install(records, prefix, cache_dir=cache / "pkgs", show_progress=False)


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(install(sys.argv[1], Path(sys.argv[2]), sys.argv[3:]))
    except Exception as error:
        print(error, flush=True)
        status = 1
    leave(status)
