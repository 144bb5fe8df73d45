"""Looks names up in well_known.yaml."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from cntk_env import catalog


@cache
def _table() -> Any:
    return catalog.read_yaml(Path(__file__).with_suffix(".yaml"))


def package_of(module: str) -> str | None:
    if module in _table()["named alike"]:
        return module
    return str(_table()["named otherwise"].get(module) or "") or None


def successor_of(package: str) -> str | None:
    return str(_table()["renamed"].get(canonicalize_name(package)) or "") or None


def companions_of(statements: Iterable[str]) -> set[str]:
    text = "\n".join(statements).replace(" import ", ".")
    return {other for module, other in _table()["companions"].items() if f" {module}" in text}
