"""The channel on disk. A package exists once repodata.json lists it, by when it is whole."""

import re
import shutil
from pathlib import Path
from typing import Any

from cntk_env import files, host
from cntk_env.channel.recipes import Target

FORMAT = 1
SUBDIRS = (host.LINUX_64, host.WIN_64, "noarch")


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    def _index(self, subdir: str) -> Any:
        path = self.path / subdir / "repodata.json"
        if path.exists():
            return files.read_json(path)
        return {"info": {"subdir": subdir}, "packages": {}, "packages.conda": {}}

    def prepare(self) -> None:
        marker = self.path / "cntk-env.json"
        if marker.exists():
            files.read_versioned(marker, FORMAT)
        for subdir in SUBDIRS:
            if not (self.path / subdir / "repodata.json").exists():
                files.write_json(self.path / subdir / "repodata.json", self._index(subdir))
        if not marker.exists():
            files.write_json(marker, {"format": FORMAT})

    def _builds(self, target: Target) -> list[tuple[int, str, Path]]:
        """The number, key and file of each build of this name, version and label, oldest first."""
        pattern = re.escape(f"{target.name}-{target.version}-{target.label}") + r"h(\w{8})_(\d+)\."
        return sorted(
            (int(match[2]), match[1], self.path / subdir / file)
            for subdir in (target.platform, "noarch")
            for file in self._index(subdir)["packages.conda"]
            if (match := re.match(pattern, file))
        )

    def current(self, target: Target) -> Path | None:
        """Its file, if the build that a solver would pick is of today's recipe and inputs."""
        for _, key, file in self._builds(target)[-1:]:
            if key == target.key and file.exists():
                return file
        return None

    def has(self, target: Target) -> bool:
        """Whether it has any build of it, of whichever recipe."""
        return any(file.exists() for _, _, file in self._builds(target))

    def next_number(self, target: Target) -> int:
        """Older builds stay, for the environments that have them; a higher number wins."""
        return max((number + 1 for number, _, _ in self._builds(target)), default=0)

    def publish(self, croot: Path) -> None:
        """Takes over what conda-build left, and indexed, in its output folder."""
        for subdir in (s for s in SUBDIRS if (croot / s / "repodata.json").exists()):
            built = files.read_json(croot / subdir / "repodata.json")["packages.conda"]
            for file in built:
                shutil.move(croot / subdir / file, self.path / subdir / file)
            if built:
                index = self._index(subdir)
                index["packages.conda"] |= built
                files.write_json(self.path / subdir / "repodata.json", index)
