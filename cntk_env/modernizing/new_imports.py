"""Gives a file's import statements their modules of today."""

import ast
from itertools import groupby

from cntk_env.modernizing import changes, releases
from cntk_env.modernizing.documents import Document
from cntk_env.modernizing.releases import ALL, LATEST, MODULE
from cntk_env.modernizing.sources import Import


def _successor(each: Import, possible: frozenset[int]) -> Import | None:
    """A thing with another name is dropped: each of its uses gets its whole new name."""
    if each.name in (None, "*"):
        if each.exists_in(LATEST):
            return each
        module = releases.path_to(changes.successor_of(MODULE + each.module))
        if each.name is None and not each.alias:
            return Import("cntk")
        return Import(module, each.name, each.alias) if module else None
    then = [x for x in possible if each.exists_in(x)] or [*filter(each.exists_in, ALL)]
    thing = releases.names_in(max(then), each.module).get(each.name or "")
    if not thing:  # we know nothing of it
        return each
    if thing == releases.names_in(LATEST, each.module).get(each.name or ""):
        return each
    is_module = thing.startswith(MODULE)
    if is_module and not thing.startswith(MODULE + "cntk"):
        return None
    module, _, name = (releases.path_to(changes.successor_of(thing)) or "").rpartition(".")
    module = module.replace("cntk.sequence", "cntk.ops.sequence")
    if name and is_module:
        return Import(module, name, each.bound if each.bound != name else None)
    return Import(module, name, each.alias) if name == each.name else None


def successors(listed: list[Import], possible: frozenset[int]) -> list[Import]:
    new = [_successor(each, possible) if each.is_of_cntk else each for each in listed]
    return listed if new == listed else list(dict.fromkeys(filter(None, new))) or [Import("cntk")]


def _statements(listed: list[Import]) -> list[str]:
    def word(each: Import) -> str:
        return (each.name or each.module) + f" as {each.alias}" * bool(each.alias)

    def start(each: Import) -> str:
        return f"from {each.module} import " if each.name else "import "

    order = list(dict.fromkeys(map(start, listed)))
    groups = groupby(sorted(listed, key=lambda each: order.index(start(each))), start)
    return [first + ", ".join(map(word, group)) for first, group in groups]


def text_for(document: Document, statement: ast.stmt, listed: list[Import], line_end: str) -> str:
    """The comments inside the statement go before it."""
    start, end = document.spans[statement]
    before = document.text[:start].rpartition(line_end[-1])[2]
    separator = "; " if before.strip() else line_end + before
    comments = [
        "#" + x.partition("#")[2] for x in document.text[start:end].splitlines() if "#" in x
    ]
    lead = "".join(comment + separator for comment in comments if not before.strip())
    return lead + separator.join(_statements(listed))
