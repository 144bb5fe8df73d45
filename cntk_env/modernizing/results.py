"""Changes to what a script does with CNTK's objects, whose types no import tells."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from cntk_env.modernizing import changes
from cntk_env.modernizing.releases import RELEASES, within
from cntk_env.modernizing.sources import FOREIGN, Source

WITH_ARRAYS_OF_SEQUENCES = within("beta 1 to rc 2")
GONE_METHODS = ["map_features", "map_labels", "map_input", "ignore_labels", "update_value"]
GONE_METHODS += ["create_placeholder"]
OF_LISTS = ("append", "extend", "index", "insert", "pop")


@dataclass(frozen=True)
class Change:
    node: ast.expr
    attribute: str | None = None  # the new text after its last dot
    is_to_be_an_array: bool = False
    arguments: tuple[ast.expr, ...] = ()  # those of a call, in their new order
    problem: str | None = None


def _is_foreign(source: Source, node: ast.expr) -> bool:
    """Tells whether it is another library, or was made by one."""
    for value in source.scopes.values_of(node):
        while isinstance(value, ast.Call | ast.Attribute):
            value = value.func if isinstance(value, ast.Call) else value.value
        if isinstance(value, ast.Name) and not source.scopes.bindings_of(value):
            thing = source.table(None).get(value.id, "")
            if thing.startswith(FOREIGN) and thing != FOREIGN:
                return True
    return False


def _is_used_as_an_array(source: Source, call: ast.Call) -> bool:
    for use in source.scopes.uses_of(call):
        parent = source.scopes.parents[use]
        if isinstance(parent, ast.Subscript) and parent.value is use:
            if isinstance(parent.slice, ast.Tuple):
                return True
        elif isinstance(parent, ast.BinOp):
            if not isinstance(parent.op, ast.Mod) or parent.left is use:
                return True
        elif isinstance(parent, ast.Attribute) and parent.attr not in OF_LISTS:
            return True
    return False


def _is_of_a_minibatch(source: Source, node: ast.expr) -> bool:
    def is_minibatch(value: ast.expr | None) -> bool:
        return isinstance(value, ast.Call) and getattr(value.func, "attr", "") == "next_minibatch"

    streams = [x for x in source.scopes.values_of(node) if isinstance(x, ast.Subscript)]
    return any(is_minibatch(x) for stream in streams for x in source.scopes.values_of(stream.value))


def _steps_of_cells(source: Source, possible: frozenset[int]) -> Iterator[Change]:
    """Until beta 12, an LSTM took its input and then a pair of states."""
    for call in (each for each in source.scopes.nodes if isinstance(each, ast.Call)):
        match call.args:
            case [x, ast.Tuple([h, c])] if source.called_for(call.func, min(possible)) == {"LSTM"}:
                yield Change(call, arguments=(h, c, x))


def changes_in(source: Source, possible: frozenset[int], own_methods: set[str]) -> Iterator[Change]:
    """The file has been written for one of those releases, of which 2.7 is none."""
    yield from _steps_of_cells(source, possible)
    for node in (each for each in source.scopes.nodes if isinstance(each, ast.Attribute)):
        call, name = source.call_of(node), node.attr
        if node in source.references or name in own_methods or _is_foreign(source, node.value):
            continue
        if not call:
            if name == "value" and _is_of_a_minibatch(source, node.value):
                yield Change(node, "asarray()")
        elif name in changes.table("methods"):
            successor, last = changes.table("methods")[name]
            if min(possible) <= RELEASES.index(last):
                yield Change(node, successor)
        elif name in GONE_METHODS:
            yield Change(node, problem=str(changes.is_gone(name)))
        elif name == "eval" and possible <= WITH_ARRAYS_OF_SEQUENCES:
            # Sequences of one length came as one array. Now they come as a list of arrays.
            is_wanted = bool(call.args or call.keywords) and _is_used_as_an_array(source, call)
            yield from [Change(call, is_to_be_an_array=True)] * is_wanted
