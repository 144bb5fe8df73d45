"""gather_dependencies.py JOB.json: adds what our packages need of conda-forge to a channel."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import conda_forge
from conda.gateways.connection.download import download
from rattler.exceptions import SolverError


def gather(job_file: Path) -> None:
    job = json.loads(job_file.read_text())
    channel, folder = Path(job["channel"]), Path(job["folder"])
    conda_forge.keep_only_the_way_to_conda_forge(job_file.parent)
    packages: dict[str, Any] = {}
    for platform, sets in job["requirements"].items():
        choices = [specs for specs in sets if any(x.startswith("cntk-cuda=") for x in specs)]
        solved = [*conda_forge.solve([x for x in sets if x not in choices], channel, platform)]
        for specs in choices:
            with suppress(SolverError):  # cuDNN 9 needs a later zlib than the oldest Pythons take
                solved += conda_forge.solve([specs], channel, platform)
        packages |= {found["url"]: found for found in solved}

    def fetch(package: dict[str, Any]) -> None:
        subdir, name = package["subdir"], package["fn"]
        cached, target = Path(os.environ["CONDA_PKGS_DIRS"], name), folder / subdir / name
        target.parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):
            os.link(cached, target)
        if not target.exists() or target.stat().st_size != package["size"]:
            target.unlink(missing_ok=True)
            hashes = {kind: package[kind] for kind in ("md5", "sha256") if package.get(kind)}
            download(conda_forge.address(subdir, name), str(target), **hashes)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fetch, packages.values()))
    conda_forge.add_to_index(packages.values(), folder)


if __name__ == "__main__":
    conda_forge.run_and_exit(gather)
