"""Finds the packages whose files are gone or changed."""

import os
import re
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cntk_env.environments.base import Environment
from cntk_env.environments.contents import Distribution, Package
from cntk_env.shipping.wheel_file import LABEL
from cntk_env.system import files

BINARY = re.compile(r"\.(so(\.\d+)*|dll|pyd|exe)$|^bin/(python[\d.]*|mpiexec|orterun)$")


@dataclass(frozen=True)
class Damage:
    package: Package | Distribution
    missing: list[str]
    changed: list[str]
    culprits: list[Distribution]  # what pip installed over it


def _digest(path: Path) -> str | None:
    try:
        return files.sha256(path)
    except OSError:
        return None


def _record_hash(path: Path) -> str:
    return "sha256=" + urlsafe_b64encode(bytes.fromhex(files.sha256(path))).decode().rstrip("=")


def _holds_prefix(entry: Mapping[str, str]) -> bool:
    """The installer wrote the environment's folder into such a file, and a move rewrites it."""
    hashes = {entry.get("sha256"), entry.get("sha256_in_prefix")} - {None}
    return "prefix_placeholder" in entry or len(hashes) > 1


def packages_that_hold_the_prefix(environment: Environment) -> list[Package]:
    return [p for p in environment.packages.values() if any(map(_holds_prefix, _entries(p)))]


def _entries(package: Package) -> Any:
    return package.record.get("paths_data", {}).get("paths", [])


def _examine(environment: Environment, package: Package) -> Damage:
    prefix = environment.prefix
    names = [name for name in package.record.get("files", []) if not name.endswith(".pyc")]
    changed, seen = [], set()
    if "cntk" in package.name:
        listed = set(names)
        for entry in _entries(package):
            name, expected = entry["_path"], entry.get("sha256")
            is_file = name in listed and expected and entry.get("path_type") == "hardlink"
            if is_file and not _holds_prefix(entry) and (found := _digest(prefix / name)):
                seen.add(name)
                if found != expected and not (prefix / name).is_symlink():
                    changed.append(name)
    elif any(re.search(r"-info(/|$)", n) and not os.path.lexists(prefix / n) for n in names):
        names = []  # pip has replaced it with another version, as users do
    else:
        names = list(filter(BINARY.search, names))

    # A dangling link is the consequence of another file's loss.
    missing = [name for name in names if name not in seen and not os.path.lexists(prefix / name)]
    culprits = []
    if missing or changed:
        paths = {prefix / name for name in names}
        culprits = [d for d in environment.distributions if d.from_pip and paths & d.files.keys()]
    return Damage(package, missing, changed, culprits)


def _examine_wheel(environment: Environment, wheel: Distribution) -> Damage:
    missing, changed = [], []
    for path, expected in wheel.files.items():
        if not expected or path.suffix == ".pyc":
            continue
        if not path.exists():
            missing.append(os.path.relpath(path, environment.prefix))
        elif _record_hash(path) != expected:
            changed.append(os.path.relpath(path, environment.prefix))
    others = [d for d in environment.distributions if d != wheel] if missing or changed else []
    return Damage(wheel, missing, changed, [d for d in others if d.files.keys() & wheel.files])


def find_damage(environment: Environment) -> list[Damage]:
    """Every byte of our packages is checked; of the others, that the binaries are there."""
    examined = [_examine(environment, package) for package in environment.packages.values()]
    wheels = [found for found in environment.distributions if LABEL in found.version]
    examined += [_examine_wheel(environment, wheel) for wheel in wheels]
    return [damage for damage in examined if damage.missing or damage.changed]
