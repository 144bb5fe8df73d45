"""What the workers share: conda with none of the user's settings but the way to conda-forge.

Import this before conda's context, which remembers where it first looked for settings.
"""

import asyncio
import json
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import conda_patches
import rattler
from leaving import leave

USERS_FILES = conda_patches.hide_users_settings()

from conda.base.context import context, reset_context  # noqa: E402
from conda.core.subdir_data import SubdirData  # noqa: E402
from conda.models.channel import Channel  # noqa: E402

LINUX, WINDOWS = "linux-64", "win-64"
NATIVE = WINDOWS if os.name == "nt" else LINUX
# Mirrors, proxies and certificates. conda holds the first two under names with an underscore.
KEPT = ["_channel_alias", "_custom_channels", "channel_settings", "offline", "proxy_servers"]
KEPT += ["ssl_verify", "client_ssl_cert", "client_ssl_cert_key", "remote_max_retries"]
KEPT += ["remote_connect_timeout_secs", "remote_read_timeout_secs"]


def use_settings(folder: Path, settings: dict[str, Any]) -> None:
    (folder / "condarc").write_text(json.dumps(settings, default=dict))
    os.environ["CONDARC"] = str(folder / "condarc")
    reset_context()
    SubdirData._cache_.clear()


def keep_only_the_way_to_conda_forge(folder: Path) -> None:
    context.__init__(search_path=USERS_FILES)
    kept = {name.lstrip("_"): getattr(context, name) for name in KEPT}
    use_settings(folder, {name: value for name, value in kept.items() if value is not None})


def address(subdir: str, file: str) -> str:
    return f"{Channel(f'conda-forge/{subdir}').url(with_credentials=True)}/{file}"


class Solver:
    """Solves from the index files without loading them, with our channel before conda-forge."""

    def __init__(self, channel: Path | None, platform: str = NATIVE) -> None:
        self.indexes = []
        for subdir in (platform, "noarch"):
            path, _ = SubdirData(Channel(f"conda-forge/{subdir}")).repo_fetch.fetch_latest_path()
            self.indexes.append(
                rattler.SparseRepoData(rattler.Channel("conda-forge"), subdir, path)
            )
            if channel:
                ours, index = rattler.Channel(channel.as_uri()), channel / subdir / "repodata.json"
                self.indexes.insert(0, rattler.SparseRepoData(ours, subdir, index))

        detected = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
        virtual = [package.into_generic() for package in detected]
        priority = rattler.ChannelPriority.Strict
        if platform == WINDOWS:
            windows: Any = rattler.PackageName("__win"), rattler.Version("10"), "0"
            virtual = [rattler.GenericVirtualPackage(*windows)]
            priority = rattler.ChannelPriority.Disabled  # our Python 2.7 would hide the others
        self.options: Any = {"virtual_packages": virtual, "channel_priority": priority}

    def solve(self, specs: list[str]) -> list[Any]:
        # py-rattler does not read conda's NAME=VERSION=BUILD.
        specs = [re.sub(r"^([\w.-]+)=([\w.]+)=", r"\1 ==\2 ", spec) for spec in specs]
        return asyncio.run(rattler.solve_with_sparse_repodata(specs, self.indexes, **self.options))

    def builds_of(self, name: str) -> list[Any]:
        return [x for index in self.indexes for x in index.load_records(rattler.PackageName(name))]


def solve(
    requirement_sets: list[list[str]], channel: Path | None, platform: str = NATIVE
) -> list[dict[str, Any]]:
    """Finds the conda-forge packages that the sets need, beside those of our channel."""
    if not any(requirement_sets):
        return []
    solver, found = Solver(channel, platform), {}
    for specs in filter(None, requirement_sets):
        for record in solver.solve(specs):
            if not record.url.startswith("file:"):
                found[record.file_name] = json.loads(record.to_json()) | {"fn": record.file_name}
    return list(found.values())


def add_to_index(packages: Iterable[dict[str, Any]], folder: Path) -> None:
    """Lists conda-forge's own records. conda-index would lose the corrections that they hold."""
    for subdir in (LINUX, WINDOWS, "noarch"):
        path = folder / subdir / "repodata.json"
        empty = {"info": {"subdir": subdir}, "packages": {}, "packages.conda": {}}
        index: Any = json.loads(path.read_text()) if path.exists() else empty
        for package in (package for package in packages if package["subdir"] == subdir):
            entry = {k: v for k, v in package.items() if k not in ("url", "channel", "fn")}
            part = "packages.conda" if package["fn"].endswith(".conda") else "packages"
            index[part][package["fn"]] = entry
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name("draft").write_text(json.dumps(index))
        path.with_name("draft").replace(path)


def run_and_exit(work: Callable[[Path], None]) -> None:
    # conda unpacks in new processes, each of which would first import the whole worker again.
    del sys.modules["__main__"].__file__
    status = 0
    try:
        work(Path(sys.argv[1]))
    except BaseException:
        traceback.print_exc()
        status = 1
    leave(status)
