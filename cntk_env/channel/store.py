"""The channel on disk. A package exists once repodata.json lists it, by when it is whole.

workers/run_conda_build.py adds each package, and has conda-index list it.
"""

import re
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

from packaging.version import Version

from cntk_env import __version__, catalog
from cntk_env.channel.recipes import Target
from cntk_env.system import LINUX_64, WIN_64, files

FORMAT = 1
# Each release of cntk-env has a thousand build numbers, so that no earlier one can outrank it.
_RELEASE = Version(__version__)
FIRST_NUMBER = 1000 * (100 * _RELEASE.major + _RELEASE.minor)
# An environment's own cntk-env may be older than the channel, even within one release.
_IS_BUNDLED = catalog.RECIPES.is_relative_to(catalog.OWN_PREFIX / "share")
FIRST_LATER_NUMBER = FIRST_NUMBER if _IS_BUNDLED else FIRST_NUMBER + 1000
SUBDIRS = (LINUX_64, WIN_64, "noarch")
# Stored channels also hold builds with no r before the number.
FILE_NAME = re.compile(r"(?P<start>[\w.-]+)h(?P<key>\w{8})_r?(?P<number>\d+)\.conda")
# What a solver reads of a package's record. It needs the first five.
FIELDS = {"name": str, "version": str, "build": str, "build_number": int, "depends": list}
OPTIONAL_FIELDS = {"constrains": list, "size": int, "timestamp": int} | dict.fromkeys(
    ["sha256", "md5", "subdir", "noarch", "track_features", "license"], str
)


def is_record(file: str, record: Any) -> bool:
    """One bad record makes conda refuse the whole channel."""
    if not isinstance(record, dict) or not record.keys() >= FIELDS.keys():
        return False
    kinds = FIELDS | OPTIONAL_FIELDS
    return (
        all(isinstance(value, kinds.get(key, object)) for key, value in record.items())
        and all(isinstance(spec, str) for spec in record["depends"] + record.get("constrains", []))
        and file == "{name}-{version}-{build}.conda".format(**record)
    )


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
            listed = self._index(subdir)["packages.conda"]
            self.unlist([self.path / subdir / x for x in listed if not is_record(x, listed[x])])
        if not marker.exists():
            files.write_json(marker, {"format": FORMAT})

    def file_names(self, subdir: str) -> list[str]:
        return list(self._index(subdir)["packages.conda"])

    def _builds(self, target: Target) -> list[tuple[int, str, Path]]:
        """Lists the number, key and file of each build of this package, oldest first."""
        return sorted(
            (int(match["number"]), match["key"], self.path / subdir / file)
            for subdir in (target.platform, "noarch")
            for file in self.file_names(subdir)
            if (match := FILE_NAME.fullmatch(file)) and match["start"] == target.file_start
        )

    def superseded(self) -> list[Path]:
        """Lists the builds that a solver would no longer pick."""
        builds = defaultdict(list)
        for subdir in SUBDIRS:
            for match in filter(None, map(FILE_NAME.fullmatch, self.file_names(subdir))):
                # The tool's own packages have its version, and the highest of all their numbers.
                series = re.sub(r"^(cntk-env(-recipes)?|conda-cntk)-\d.*", r"\1", match["start"])
                builds[subdir, series].append((int(match["number"]), self.path / subdir / match[0]))
        return [file for each in builds.values() for _, file in sorted(each)[:-1] if file.exists()]

    def unlist(self, packages: list[Path]) -> None:
        for subdir in {package.parent.name for package in packages}:
            index = self._index(subdir)
            for package in packages:
                if package.parent.name == subdir:
                    del index["packages.conda"][package.name]
            files.write_json(self.path / subdir / "repodata.json", index)

    def add(self, draft: Path, subdir: str, name: str, record: Any) -> None:
        """Takes in a package that another channel has built and listed."""
        shutil.move(draft, self.path / subdir / name)
        index = self._index(subdir)
        index["packages.conda"][name] = record
        files.write_json(self.path / subdir / "repodata.json", index)

    def current(self, target: Target) -> Path | None:
        """Returns the build that a solver would pick, if it is of this recipe or a later one."""
        for number, key, file in self._builds(target)[-1:]:
            if (key == target.key or number >= FIRST_LATER_NUMBER) and file.exists():
                return file
        return None

    def has(self, target: Target) -> bool:
        """Tells whether the channel has any build of this package, of whichever recipe."""
        return any(file.exists() for _, _, file in self._builds(target))

    def next_number(self, target: Target) -> int:
        """Older builds stay, for the environments that have them; a higher number wins."""
        return max([FIRST_NUMBER, *(number + 1 for number, _, _ in self._builds(target))])
