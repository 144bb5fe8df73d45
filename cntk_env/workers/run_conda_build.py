"""run_conda_build.py JOB.json: builds the recipe beside that file, tests and publishes it, or both.

conda-build reads the whole of conda-forge's index for each of its solves, which costs most of a
minute and gigabytes of memory. So the recipe's requirements are first solved from the index file
without loading it, and conda-build is then shown a conda-forge that holds only the answers.

A Windows package's test is only packaged with it, on either system.
"""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import conda_forge
import conda_patches
from conda.core.package_cache_data import ProgressiveFetchExtract
from conda.models.channel import Channel
from conda.models.records import PackageRecord
from conda_build.cli.main_build import execute
from conda_index.index import ChannelIndex


def mirror(packages: list[dict[str, Any]], folder: Path) -> None:
    """Downloads the packages into conda's cache, and lays a channel of them out in the folder."""
    records = []
    for package in packages:
        source = Channel(f"conda-forge/{package['subdir']}")
        url = conda_forge.address(package["subdir"], package["fn"])
        records.append(PackageRecord(**package | {"channel": source, "url": url}))
    with conda_patches.cache_lock():
        ProgressiveFetchExtract(records).execute()
    conda_forge.add_to_index(packages, folder)
    link: Any = shutil.copyfile if os.name == "nt" else os.symlink  # that takes a privilege there
    for package in packages:
        cached = Path(os.environ["CONDA_PKGS_DIRS"], package["fn"])
        link(cached, folder / package["subdir"] / package["fn"])


def publish(croot: Path, channel: Path) -> None:
    """Moves what conda-build made into the channel, where conda-index then lists it."""
    with conda_patches.cache_lock():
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
    conda_forge.keep_only_the_way_to_conda_forge(work)
    conda_patches.share_the_cache()
    conda_patches.take_shortcuts()
    conda_patches.run_scripts_without_cmd()
    conda_patches.unpack_only(job["unpack"])
    packages = conda_forge.solve(job["native_requirements"], channel)
    packages += conda_forge.solve(job["foreign_requirements"], None, job["platform"])
    shutil.rmtree(work / "mirror", ignore_errors=True)  # of the step before
    mirror(list({p["url"]: p for p in packages}.values()), work / "mirror/conda-forge")

    settings = {
        "custom_channels": {"conda-forge": (work / "mirror").as_uri()},
        "add_pip_as_python_dependency": False,
        "repodata_use_shards": False,
        "local_repodata_ttl": 0,
        "auto_activate": False,
        "safety_checks": "disabled",
    }
    # From here on nothing needs the network, and so nothing may read the user's files.
    os.environ.update(HOME=str(work), USERPROFILE=str(work), XDG_CONFIG_HOME=str(work))
    del os.environ["CONDA_LOCAL_REPODATA_TTL"]
    conda_forge.use_settings(work, settings)
    options = ["--exclusive-config-file", str(work / "variant.yaml"), "--croot", "croot"]
    options += ["--override-channels", "-c", channel.as_uri(), "-c", "conda-forge"]
    # The default level takes twelve times as long, for a channel that stays on this disk.
    options += ["--package-format", "conda", "--zstd-compression-level", "1"]
    options += ["--no-anaconda-upload"]
    options += ["--no-build-id"] * (os.name == "nt")  # a path there has at most 260 characters
    if job["build"]:
        is_tested = job["finish"] and job["platform"] == conda_forge.LINUX
        execute([str(work / "recipe"), *options, *([] if is_tested else ["--no-test"])])
    else:
        execute([*map(str, work.glob("croot/*/*.conda")), "--test", *options])
    if job["finish"]:
        publish(work / "croot", channel)


if __name__ == "__main__":
    conda_forge.run_and_exit(build)
