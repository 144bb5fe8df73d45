"""A prefix that may hold CNTK, read from its files alone: its Python may not start."""

import csv
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cntk_env import catalog, files, host

INSIDE = catalog.PACKAGE / "inside"
SITE_PACKAGES = "Lib/site-packages" if host.WINDOWS else "lib/python[23].*/site-packages"


def is_environment(prefix: Path) -> bool:
    return (
        os.path.isdir(prefix / "conda-meta")
        or os.path.isfile(prefix / "pyvenv.cfg")
        or any(prefix.glob(SITE_PACKAGES))
    )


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
        installer = self.metadata / "INSTALLER"
        return installer.is_file() and installer.read_bytes().strip() in (b"pip", b"uv")

    @cached_property
    def files(self) -> dict[Path, str]:
        """With each one's hash, where RECORD has one."""
        if not (self.metadata / "RECORD").is_file():
            return {}
        with (self.metadata / "RECORD").open(encoding="utf-8", newline="") as listing:
            rows = (row for row in csv.reader(listing) if len(row) > 1)
            return {Path(os.path.normpath(self.metadata.parent / r[0])): r[1] for r in rows}


@dataclass(frozen=True)
class Environment:
    prefix: Path

    @property
    def is_venv(self) -> bool:
        return os.path.isfile(self.prefix / "pyvenv.cfg")

    @property
    def python(self) -> Path:
        return host.python_in(self.prefix)

    @cached_property
    def packages(self) -> dict[str, Package]:
        found = {}
        for path in sorted(self.prefix.glob("conda-meta/**/*-*-*.json")):  # see lifecycle.reinstall
            name, version, build = path.stem.rsplit("-", 2)
            found[name] = Package(name, version, build, path)
        return found

    @cached_property
    def site_packages(self) -> Path | None:
        if host.WINDOWS:
            return next(self.prefix.glob(SITE_PACKAGES), None)
        # conda's Python 3.10+ also has a link named python3.1.
        folders = self.prefix.glob(SITE_PACKAGES)
        wanted = self.packages["python"].version + "." if "python" in self.packages else None
        for folder in sorted(folders):
            version = folder.parent.name.removeprefix("python")
            if not folder.parent.is_symlink() and (not wanted or wanted.startswith(version + ".")):
                return folder
        return None

    @property
    def python_version(self) -> str | None:
        if host.WINDOWS:  # where no folder is named after it
            names = [path.name for path in self.prefix.glob("python[23]?*.dll")]
            names += [path.name for path in self.prefix.glob(f"{SITE_PACKAGES}/_cntk_py.*.pyd")]
            found = re.search(r"(?:python|cp)([23])(\d+)", " ".join(names))
            return ".".join(found.groups()) if found else None
        return self.site_packages.parent.name.removeprefix("python") if self.site_packages else None

    @cached_property
    def distributions(self) -> list[Distribution]:
        entries = sorted(self.site_packages.glob("*-*.*-info")) if self.site_packages else []
        parts = ((entry.stem.split("-"), entry) for entry in entries)
        return [Distribution(w[0].lower().replace("_", "-"), w[1], entry) for w, entry in parts]

    def named(self, *names: str) -> list[Distribution]:
        return [found for found in self.distributions if found.name in names]

    @property
    def library_folders(self) -> list[Path]:
        """Where CNTK's libraries are: in our layout, and in that of Microsoft's wheel."""
        root = host.unix_root(self.prefix)
        folders = [root / ("bin" if host.WINDOWS else "lib/cntk/lib"), root / "lib/cntk/deps"]
        return folders + ([self.site_packages / "cntk/libs"] if self.site_packages else [])

    @property
    def stack(self) -> Package | None:
        """Our meta-package."""
        names = [f"cntk-{device}-stack" for device in catalog.DEVICES]
        found = [self.packages[name] for name in names if name in self.packages]
        found += [Package(d.name, d.version, "wheel", d.metadata) for d in self.named(*names)]
        return next(iter(found), None)

    @cached_property
    def release(self) -> str | None:
        if "libcntk" in self.packages:
            return self.packages["libcntk"].version
        for found in self.named("cntk", "cntk-gpu"):
            return re.sub(r"(\.post|\+).*", "", found.version)
        return None

    @property
    def device(self) -> str:
        """Which build of CNTK it has."""
        if "libcntk" in self.packages:
            return self.packages["libcntk"].build[:3]
        return "gpu" if self.named("cntk-gpu", "cntk-gpu-stack") else "cpu"

    @property
    def title(self) -> str:
        return f"CNTK {self.release} (Python {self.python_version}, {self.device.upper()})"

    def command(self, program: str, *arguments: str | Path) -> list[str | Path]:
        """Runs one of the programs in inside/ with this environment's Python."""
        return [self.python, "-B", INSIDE / program, *arguments]
