"""A build backend that runs none of the archive's code."""

import shutil
import sys
from pathlib import Path

__legacy__ = sys.modules[__name__]  # the backend of an archive with no pyproject.toml


def prepare_metadata_for_build_wheel(folder: str, settings: object = None) -> str:
    Path(folder, "archive.dist-info").mkdir()
    shutil.copy("PKG-INFO", Path(folder, "archive.dist-info/METADATA"))
    return "archive.dist-info"
