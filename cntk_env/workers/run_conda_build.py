"""run_conda_build.py JOB.json: builds, tests and publishes the recipe beside that file.

conda-build reads the whole of conda-forge's index for each of its solves, which costs most of a
minute and gigabytes of memory. So the recipe's requirements are first solved from the index file
without loading it, and conda-build is then shown a conda-forge that holds only the answers.

A Windows package cannot run here, so its test is only packaged with it.
"""

import asyncio
import json
import os
import shutil
import sys
import traceback
from pathlib import Path
from typing import Any

import rattler
from conda.base.context import context, reset_context
from conda.core.package_cache_data import ProgressiveFetchExtract
from conda.core.subdir_data import SubdirData
from conda.models.channel import Channel
from conda.models.records import PackageRecord
from conda_build.cli.main_build import execute
from conda_build.utils import get_conda_operation_locks, try_acquire_locks
from conda_index.index import ChannelIndex

NATIVE = "linux-64"


def solve(
    requirement_sets: list[list[str]], channel: Path, platform: str = NATIVE
) -> list[dict[str, Any]]:
    """Finds the conda-forge packages that the sets need, beside our own."""
    if not any(requirement_sets):
        return []
    subdirs = (platform, "noarch")
    ours, theirs = rattler.Channel(channel.as_uri()), rattler.Channel("conda-forge")
    # No Windows recipe is built with one of ours, whose Python 2.7 would hide conda-forge's.
    own = subdirs if platform == NATIVE else ()
    indexes = [rattler.SparseRepoData(ours, s, channel / s / "repodata.json") for s in own]
    for subdir in subdirs:
        path, _ = SubdirData(Channel(f"conda-forge/{subdir}")).repo_fetch.fetch_latest_path()
        indexes.append(rattler.SparseRepoData(theirs, subdir, path))

    detected = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
    virtual = [package.into_generic() for package in detected]
    if platform != NATIVE:
        windows: Any = rattler.PackageName("__win"), rattler.Version("10"), "0"
        virtual = [rattler.GenericVirtualPackage(*windows)]
    found = {}
    for specs in filter(None, requirement_sets):
        solution = rattler.solve_with_sparse_repodata(specs, indexes, virtual_packages=virtual)
        for record in asyncio.run(solution):
            if not record.url.startswith("file:"):
                found[record.file_name] = json.loads(record.to_json()) | {"fn": record.file_name}
    return list(found.values())


def mirror(packages: list[dict[str, Any]], folder: Path) -> None:
    """Downloads the packages into conda's cache, and lays a channel of them out in the folder."""
    records = []
    for package in packages:
        source = Channel(f"conda-forge/{package['subdir']}")
        url = f"{source.url(with_credentials=True)}/{package['fn']}"
        records.append(PackageRecord(**package | {"channel": source, "url": url}))
    with try_acquire_locks(get_conda_operation_locks(), timeout=3600):
        ProgressiveFetchExtract(records).execute()

    for subdir in (NATIVE, "win-64", "noarch"):
        (folder / subdir).mkdir(parents=True)
        index: dict[str, Any] = {"info": {"subdir": subdir}, "packages": {}, "packages.conda": {}}
        for package in packages:
            if package["subdir"] == subdir:
                name = package["fn"]
                entry = {k: v for k, v in package.items() if k not in ("url", "channel", "fn")}
                index["packages.conda" if name.endswith(".conda") else "packages"][name] = entry
                (folder / subdir / name).symlink_to(Path(context.pkgs_dirs[0], name))
        (folder / subdir / "repodata.json").write_text(json.dumps(index))


def publish(croot: Path, channel: Path) -> None:
    """Moves what conda-build made into the channel, where conda-index then lists it."""
    with try_acquire_locks(get_conda_operation_locks(), timeout=3600):
        for package in croot.glob("*/*.conda"):
            folder = channel / package.parent.name
            Path(shutil.move(package, folder / "draft")).replace(folder / package.name)
            # One index file alone: a second one could go stale.
            index = ChannelIndex(channel, "", [folder.name], 1, write_current_repodata=False)
            index.index(patch_generator=None)


def build(job_file: Path) -> None:
    job, work = json.loads(job_file.read_text()), job_file.parent
    channel = Path(job["channel"])
    os.chdir(work)
    reset_context()
    platform, sets = job["platform"], job["requirements"]
    if platform == NATIVE:
        packages = solve(sets, channel)
    else:
        packages = solve(sets[:1], channel) + solve(sets[1:2], channel, platform)
    mirror(list({p["url"]: p for p in packages}.values()), work / "mirror/conda-forge")

    settings = {
        "custom_channels": {"conda-forge": (work / "mirror").as_uri()},
        "add_pip_as_python_dependency": False,
        "repodata_use_shards": False,
        "local_repodata_ttl": 0,
        "safety_checks": "disabled",
    }
    (work / "condarc").write_text(json.dumps(settings))
    os.environ["CONDARC"] = str(work / "condarc")
    del os.environ["CONDA_LOCAL_REPODATA_TTL"]
    reset_context()
    Channel._reset_state()
    SubdirData._cache_.clear()
    options = ["--exclusive-config-file", str(work / "variant.yaml"), "--croot", "croot"]
    options += ["--override-channels", "-c", channel.as_uri(), "-c", "conda-forge"]
    # The default level takes twelve times as long, for a channel that stays on this disk.
    options += ["--package-format", "conda", "--zstd-compression-level", "1"]
    options += ["--no-anaconda-upload", *([] if platform == NATIVE else ["--no-test"])]
    execute([str(work / "recipe"), *options])
    publish(work / "croot", channel)


if __name__ == "__main__":
    status = 0
    try:
        build(Path(sys.argv[1]))
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)  # py-rattler often crashes while the interpreter shuts down
