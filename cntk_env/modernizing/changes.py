"""The tables of changes.yaml."""

from functools import cache
from pathlib import Path
from typing import Any

from cntk_env import catalog


class NeedsAPerson(Exception):
    """Its message says what we cannot change without guessing."""


@cache
def table(name: str) -> dict[str, Any]:
    return dict(catalog.read_yaml(Path(__file__).with_name("changes.yaml"))[name])


def successor_of(thing: str) -> str:
    return str(table("successors").get(thing, thing))


def is_gone(name: str) -> NeedsAPerson:
    advice = table("advice").get(name)
    return NeedsAPerson(f"CNTK 2.7 has no {name}" + f"; {advice}" * bool(advice))
