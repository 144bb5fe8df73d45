"""Has conda-build unpack only those files of a large source that the recipe uses.

A recipe lists them under `extra: unpack:`, by the source's folder, as patterns of whole paths.
"""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import libarchive
from conda_build import source, utils
from libarchive import extract

FLAGS = extract.EXTRACT_TIME | extract.EXTRACT_PERM | extract.EXTRACT_SECURE_NODOTDOT


def _extract(archive: str, patterns: list[str]) -> None:
    """Stops once it has every file, if each is named without a wildcard."""
    unseen = set(patterns)
    with libarchive.file_reader(archive) as entries:
        for entry in entries:
            if any(fnmatchcase(entry.pathname, pattern) for pattern in patterns):
                extract.extract_entries([entry], FLAGS)
                unseen.discard(entry.pathname)
            if not unseen:
                return


def limit_to(patterns: dict[str, list[str]]) -> None:
    unpack_all = source.unpack

    def unpack(entry: dict[str, Any], folder: str, cache: str, **options: Any) -> None:
        if entry.get("folder") not in patterns:
            unpack_all(entry, folder, cache, **options)
            return
        archive, _ = source.download_to_cache(cache, options["recipe_path"], entry)
        Path(folder).mkdir(parents=True, exist_ok=True)
        with utils.tmp_chdir(folder):
            _extract(archive, patterns[entry["folder"]])

    source.unpack = unpack
