"""A file of the project, and which of CNTK's things its names stand for in each release."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from cntk_env.modernizing import releases
from cntk_env.modernizing.documents import Document
from cntk_env.modernizing.releases import ALL, MODULE
from cntk_env.modernizing.scopes import Scopes

FOREIGN = "foreign:"  # the start of a thing that is not CNTK's
ANY_NAME = "*"  # a table of names has it if a star may have brought others


@dataclass(frozen=True)
class Import:
    """One of the names of an import statement."""

    module: str
    name: str | None = None  # what `from` takes from it
    alias: str | None = None

    @property
    def is_of_cntk(self) -> bool:
        return self.module.partition(".")[0] == "cntk"

    @property
    def bound(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    def exists_in(self, release: int) -> bool:
        if not self.is_of_cntk or not releases.is_known(self.module):
            return True
        if self.name in (None, "*"):
            return releases.has_module(release, self.module)
        is_unknown = not any(self.name in releases.names_in(each, self.module) for each in ALL)
        names = releases.names_in(release, self.module)
        return self.name in names or (is_unknown and releases.has_module(release, self.module))

    def names_in(self, release: int) -> dict[str, str]:
        start = MODULE if self.is_of_cntk else FOREIGN
        if self.name is None:
            return {self.bound: start + (self.module if self.alias else self.bound)}
        if self.name == "*":
            is_known = releases.is_known(self.module)
            return releases.given_by_a_star(release, self.module) if is_known else {ANY_NAME: ""}
        thing = releases.names_in(release, self.module).get(self.name)
        return {self.bound: thing or f"{FOREIGN}{self.module}.{self.name}"}


def imports_in(statement: ast.Import | ast.ImportFrom) -> list[Import]:
    if isinstance(statement, ast.Import):
        return [Import(each.name, None, each.asname) for each in statement.names]
    module = "." * statement.level + (statement.module or "")
    return [Import(module, each.name, each.asname) for each in statement.names]


class Source:
    def __init__(
        self, document: Document, find: Callable[["Source", str], "Source | None"]
    ) -> None:
        """`find` gives the project's own module of a name."""
        self.document, self.scopes, self._find = document, Scopes(document.tree), find
        statements = [x for x in self.scopes.nodes if isinstance(x, ast.Import | ast.ImportFrom)]
        statements.sort(key=document.spans.__getitem__)
        self.imports = {statement: imports_in(statement) for statement in statements}
        self.new_imports = dict(self.imports)  # as they are to be
        self._tables: dict[int | None, dict[str, str]] = {}

    def neighbours(self) -> Iterator["Source"]:
        """Gives the project's modules that it imports."""
        for each in (each for listed in self.imports.values() for each in listed):
            inner = each.module + "." * (not each.module.endswith(".")) + (each.name or "")
            yield from filter(None, (self._find(self, name) for name in (each.module, inner)))

    def names_from(self, each: Import, release: int | None) -> dict[str, str]:
        own = None if each.is_of_cntk or not each.name else self._find(self, each.module)
        if not own or not each.name:
            return each.names_in(releases.LATEST if release is None else release)
        theirs = own.table(release)
        given = dict.fromkeys(own.own_names, FOREIGN) | {
            name: thing for name, thing in theirs.items() if not own.scopes.binds(name)
        }
        if each.name == "*":
            return {name: thing for name, thing in given.items() if name[0] != "_"}
        return {each.bound: given.get(each.name, FOREIGN)}

    @cached_property
    def own_names(self) -> set[str]:
        named = (getattr(x, "name", None) or getattr(x, "id", None) for x in self.scopes.nodes)
        return {name for name in named if name and self.scopes.binds(name)}

    def table(self, release: int | None) -> dict[str, str]:
        """Maps the imported names to their things. None stands for 2.7 after our changes."""
        if release not in self._tables:
            table = self._tables[release] = {}  # a module that imports us back finds this
            starred: set[str] = set()
            for listed in (self.new_imports if release is None else self.imports).values():
                for each in listed:
                    names = self.names_from(each, release)
                    for name in starred if ANY_NAME in names else ():
                        table[name] = FOREIGN  # it may have been replaced
                    starred = starred | names.keys() if each.name == "*" else starred - names.keys()
                    table |= names
        return self._tables[release]

    def thing(self, node: ast.AST | None, release: int | None) -> str | None:
        """Gives CNTK's thing that a name or an attribute stands for, if it does."""
        if isinstance(node, ast.Name):
            found = None if self.scopes.bindings_of(node) else self.table(release).get(node.id)
            return None if not found or found.startswith(FOREIGN) else found
        if isinstance(node, ast.Attribute) and (owner := self.thing(node.value, release)):
            return releases.member(
                releases.LATEST if release is None else release, owner, node.attr
            )
        return None

    def called_for(self, node: ast.expr, release: int) -> set[str | None]:
        """Gives the things whose calls have made that value. None stands for any other value."""
        values = self.scopes.values_of(node)
        return {self.thing(x.func, release) if isinstance(x, ast.Call) else None for x in values}

    @cached_property
    def references(self) -> list[ast.Name | ast.Attribute]:
        """Lists each longest name, such as C.layers.Dense, that is CNTK's in some release."""
        named = [x for x in self.scopes.nodes if isinstance(x, ast.Name | ast.Attribute)]
        known = {name for release in ALL for name in self.table(release)}
        named = [x for x in named if not isinstance(x, ast.Name) or x.id in known]
        found = {x for x in named if any(self.thing(x, release) for release in ALL)}
        longest = [x for x in named if x in found and self.scopes.parents[x] not in found]
        return [x for x in longest if not self.scopes.is_for_some_releases(x)]

    def call_of(self, reference: ast.expr) -> ast.Call | None:
        parent = self.scopes.parents[reference]
        return parent if isinstance(parent, ast.Call) and parent.func is reference else None
