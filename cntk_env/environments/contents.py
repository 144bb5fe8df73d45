"""What a prefix holds, read from its files alone: its Python may not start."""

import csv
import os
import re
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.system import files, host

INSTALLERS = ("pip", "uv")


@dataclass(frozen=True)
class Package:
    """An installed conda package."""

    name: str
    version: str
    build: str
    record_file: Path

    @property
    def pin(self) -> str:
        return f"{self.name}={self.version}={self.build}"

    @cached_property
    def record(self) -> Any:
        return files.read_json(self.record_file)


@dataclass(frozen=True)
class Distribution:
    """A Python package, as pip sees it."""

    name: str
    version: str
    metadata: Path

    @property
    def from_pip(self) -> bool:
        return (PathDistribution(self.metadata).read_text("INSTALLER") or "").strip() in INSTALLERS

    @cached_property
    def files(self) -> dict[Path, str]:
        """Maps each file to its hash, or to "". importlib's own list hides the missing ones."""
        read = PathDistribution(self.metadata).read_text
        rows = csv.reader((read("RECORD") or "").splitlines())
        found = {self.metadata.parent / row[0]: row[1] for row in rows if row[1:]}
        if older_list := read("installed-files.txt"):  # pip ran a setup.py
            names = ["installed-files.txt", *older_list.splitlines()]
            found |= {self.metadata / name: "" for name in names}
        return {Path(os.path.normpath(path)): digest for path, digest in found.items()}


@dataclass(frozen=True)
class Contents:
    prefix: Path

    @property
    def python(self) -> Path:
        return host.python_in(self.prefix)

    @cached_property
    def packages(self) -> dict[str, Package]:
        found = {}
        for path in sorted(self.prefix.glob("conda-meta/**/*-*-*.json")):  # see relink.py
            name, version, build = path.stem.rsplit("-", 2)
            found[name] = Package(name, version, build, path)
        return found

    @cached_property
    def pins(self) -> list[str]:
        return [package.pin for package in self.packages.values()]

    @cached_property
    def site_packages(self) -> Path | None:
        # conda's Python 3.10+ also has a link named python3.1, and an earlier Python leaves files.
        real = [f for f in self.prefix.glob(host.SITE_PACKAGES) if not f.parent.is_symlink()]
        wanted = "python" + self.packages["python"].version if "python" in self.packages else ""
        return min(
            real, key=lambda f: (not wanted.startswith(f"{f.parent.name}."), f), default=None
        )

    @cached_property
    def python_version(self) -> str | None:
        # On Windows no folder is named after the version, but the DLL and the extension are.
        site = self.site_packages or self.prefix
        paths = [site.parent, *self.prefix.glob("python[23]?*.dll"), *site.glob("_cntk_py.*.pyd")]
        found = re.search(r"(?:python|cp)([23])\.?(\d+)", " ".join(path.name for path in paths))
        return ".".join(found.groups()) if found else None

    @cached_property
    def provider(self) -> "Contents":
        """Returns the prefix whose CNTK is imported here. It is another for some venvs."""
        return self

    @property
    def import_folders(self) -> list[Path]:
        return list(filter(None, dict.fromkeys([self.site_packages, self.provider.site_packages])))

    @cached_property
    def distributions(self) -> list[Distribution]:
        # The folders' names are read, and not their METADATA, which may be what is damaged.
        entries = [path for site in self.import_folders for path in sorted(site.glob("*-*.*-info"))]
        parts = ((entry.stem.split("-"), entry) for entry in entries)
        return [Distribution(canonicalize_name(w[0]), w[1], entry) for w, entry in parts]

    def conda_files(self) -> set[Path]:
        """Lists the files of conda's packages, with their records."""
        packages = self.packages.values()
        listed = {self.prefix / name for each in packages for name in each.record.get("files", [])}
        records = {package.record_file for package in packages}
        return listed | records | set(self.prefix.glob("conda-meta/history"))

    def package_files(self) -> set[Path]:
        """Lists what conda's and pip's packages own inside the prefix, relative to that."""
        top, real = self.prefix.resolve(), cache(Path.resolve)
        listed = self.conda_files().union(*(found.files for found in self.distributions))
        paths = (real(path.parent) / path.name for path in listed)
        return {path.relative_to(top) for path in paths if path.is_relative_to(top)}

    def named(self, *names: str) -> list[Distribution]:
        return [found for found in self.distributions if found.name in names]

    @property
    def library_folders(self) -> list[Path]:
        """CNTK's libraries are in these: in our layout, and in that of Microsoft's wheel."""
        folders = [self.provider.prefix / folder for folder in host.LIBRARY_FOLDERS]
        return folders + [site / "cntk/libs" for site in self.import_folders]

    @property
    def stack(self) -> Package | None:
        """Finds our meta-package, as conda or as pip installed it."""
        names = [f"cntk-{device}-stack" for device in catalog.DEVICES]
        found = [self.packages[name] for name in names if name in self.packages]
        found += [Package(d.name, d.version, "wheel", d.metadata) for d in self.named(*names)]
        return next(iter(found), None)

    @cached_property
    def installed_at(self) -> float:
        return self.stack.record_file.stat().st_mtime if self.stack else 0

    @cached_property
    def release(self) -> str | None:
        if "libcntk" in self.packages:
            return self.packages["libcntk"].version
        for found in self.named("cntk", "cntk-gpu"):
            return re.sub(r"(\.post|\+).*", "", found.version)
        return None

    @property
    def device(self) -> str:
        """Tells which build of CNTK it has."""
        if "libcntk" in self.provider.packages:
            return self.provider.packages["libcntk"].build[:3]
        return "gpu" if self.named("cntk-gpu", "cntk-gpu-stack") else "cpu"

    @property
    def cuda(self) -> str:
        """Names the CUDA that was chosen for it. It is empty where there was no choice."""
        if "cntk-cuda" in self.provider.packages:
            return self.provider.packages["cntk-cuda"].version
        return next((found.version.partition("+")[0] for found in self.named("cntk-cuda")), "")

    @property
    def title(self) -> str:
        return f"CNTK {self.release} (Python {self.python_version}, {self.device.upper()})"

    @property
    def variant(self) -> Variant:
        release = catalog.nearest_release(self.release).name
        cuda = self.cuda or catalog.cudas(release)[0] if self.device == "gpu" else ""
        return Variant(release, self.python_version or "", self.device, cuda=cuda)
