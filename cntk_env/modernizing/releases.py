"""What each early release of CNTK had. scripts/read_old_releases.py writes releases.json.

A *thing* is a function, a class or a constant, known by its name whichever module gives it. Where
two have the same name, one has its family before it, as `sequence.reduce_sum` has. A module is a
thing too, whose name starts with MODULE.

Under "modules", the file lists for each span of releases `.` if the module exists, `*OTHER` if it
gives all that another does, and `NAME` or `NAME=THING` for the rest. Under "parameters", an `=`
marks one that may be left out.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

FILE = Path(__file__).with_name("releases.json")
BETAS = [f"beta {number}" for number in (*range(1, 13), 15)]
RELEASES = [*BETAS, "rc 1", "rc 2", "rc 3", "2.0", "2.7"]
ALL, LATEST = frozenset(range(len(RELEASES))), len(RELEASES) - 1  # a release is known by its place
MODULE = "module:"


@dataclass(frozen=True)
class Signature:
    names: list[str]
    required: set[str]
    takes_more: bool
    takes_any_keyword: bool


@cache
def within(spans: str) -> frozenset[int]:
    """It reads such as "beta 1 to beta 3, rc 1 to rc 1"."""
    ends = [[*map(RELEASES.index, span.split(" to "))] for span in spans.split(", ")]
    return frozenset(number for first, last in ends for number in range(first, last + 1))


def title_of(releases: frozenset[int]) -> str:
    first, last = RELEASES[min(releases)], RELEASES[max(releases)]
    return first if first == last else f"{first} to {last}"


@cache
def _document() -> Any:
    return json.loads(FILE.read_text())


def _facts(part: str, owner: str, release: int) -> Iterator[str]:
    spans = _document()[part].get(owner, {})
    return (words for span, words in spans.items() if release in within(span))


def is_known(module: str) -> bool:
    """Of others, such as the one that SWIG writes, we know no names."""
    return module in _document()["modules"]


def has_module(release: int, module: str) -> bool:
    return any(_facts("modules", module, release))


@cache
def names_in(release: int, module: str) -> dict[str, str]:
    """Maps each name to its thing."""
    names: dict[str, str] = {}
    entries = sorted(" ".join(_facts("modules", module, release)).split())  # the stars come first
    for entry in entries:
        name, _, thing = entry.partition("=")
        if entry.startswith("*"):
            names |= given_by_a_star(release, entry[1:])
        elif entry != ".":
            names[name] = thing or name
    return names


def given_by_a_star(release: int, module: str) -> dict[str, str]:
    return {name: thing for name, thing in names_in(release, module).items() if name[0] != "_"}


def signature_of(release: int, thing: str) -> Signature | None:
    for parameters in _facts("parameters", thing, release):
        words = parameters.split()
        named = [word for word in words if "*" not in word]
        required = {word for word in named if not word.endswith("=")}
        return Signature([x.rstrip("=") for x in named], required, "*" in words, "**" in words)
    return None


def member(release: int, owner: str, name: str) -> str | None:
    """Gives the thing that is reached by that attribute of a module, or of a class."""
    if owner.startswith(MODULE):
        return names_in(release, owner.removeprefix(MODULE)).get(name)
    return f"{owner}.{name}" if signature_of(release, f"{owner}.{name}") else None


@cache
def path_to(thing: str) -> str | None:
    """Gives the shortest way to it in the latest release, such as cntk.logging.ProgressPrinter."""
    if thing.startswith(MODULE):
        module = thing.removeprefix(MODULE)
        return module if has_module(LATEST, module) else None
    name = thing.rpartition(".")[2]
    modules = [x for x in _document()["modules"] if names_in(LATEST, x).get(name) == thing]
    # Others only happen to have imported it.
    owners = ("cntk", "cntk.layers", "cntk.logging", "cntk.io", "cntk.debugging", "cntk.internal")
    modules.sort(key=lambda module: (module not in owners, module.count("."), len(module)))
    return f"{modules[0]}.{name}".replace("cntk.ops.sequence", "cntk.sequence") if modules else None
