"""An environment's record of the project that it was made for."""

import re
from pathlib import Path
from typing import Any

from cntk_env.environments.contents import Contents, Package
from cntk_env.system import files

RECORD, FORMAT = "etc/cntk/project.json", 1


def _read(environment: Contents) -> Any:
    path = environment.prefix / RECORD
    return files.read_versioned(path, FORMAT) if path.exists() else {}


def is_for(environment: Contents, folder: Path) -> bool:
    return bool(_read(environment).get("folder") == str(folder.resolve()))


def hashes_in(environment: Contents) -> dict[str, list[str]]:
    """Gives those that the project's lines had, by NAME==VERSION. pip keeps none."""
    return dict(_read(environment).get("hashes", {}))


def note(environment: Contents, folder: Path, hashes: dict[str, list[str]]) -> None:
    record = {"folder": str(folder.resolve()), "hashes": hashes_in(environment) | hashes}
    files.write_json(environment.prefix / RECORD, {"format": FORMAT, **record})


def is_built_here(package: Package) -> bool:
    """Our build strings end in the key of their recipe, and their number."""
    return bool(re.search(r"h[\da-f]{8}_r\d+$", package.build))
