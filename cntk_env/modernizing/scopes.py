"""What a file's syntax tree says about its names, whatever the release of CNTK."""

import ast
from collections import defaultdict
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
MISSING = ("ImportError", "ModuleNotFoundError", "AttributeError", "TypeError", "NameError")


class Scopes:
    def __init__(self, tree: ast.Module) -> None:
        self.tree, self.nodes = tree, list(ast.walk(tree))
        self.parents = {child: x for x in self.nodes for child in ast.iter_child_nodes(x)}
        # By a scope and a name, each node other than an import that gives it a value.
        self._bindings: dict[tuple[ast.AST, str], list[ast.AST]] = defaultdict(list)
        self._reads: dict[str, list[ast.Name]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self._reads[node.id].append(node)
            elif name := _bound_by(node):
                self._bindings[next(self._scopes_of(node)), name].append(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def _scopes_of(self, node: ast.AST) -> Iterator[ast.AST]:
        """A class's own names are not seen from inside its functions."""
        around = [
            x
            for x in self.ancestors(node)
            if isinstance(x, (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef))
        ]
        yield from (x for x in around if x is around[0] or not isinstance(x, ast.ClassDef))
        yield self.tree

    def bindings_of(self, name: ast.Name) -> list[ast.AST]:
        found = (self._bindings.get((scope, name.id)) for scope in self._scopes_of(name))
        return next(filter(None, found), [])

    def binds(self, name: str) -> bool:
        return (self.tree, name) in self._bindings

    def binds_anywhere(self, name: str) -> bool:
        return any(name == bound for _, bound in self._bindings)

    def values_of(self, node: ast.expr, depth: int = 0) -> list[ast.expr | None]:
        """Follows a name to all that is assigned to it. None stands for an unknown value."""
        if not isinstance(node, ast.Name):
            return [node]
        values: list[ast.expr | None] = []
        for binding in self.bindings_of(node):
            parent = self.parents[binding]
            if isinstance(parent, ast.Assign) and depth < 3:
                values += self.values_of(parent.value, depth + 1)
            else:
                values.append(None)
        return values or [node]

    def uses_of(self, node: ast.expr) -> list[ast.expr]:
        """Gives the node itself, and wherever the name that it is assigned to is read."""
        parent = self.parents[node]
        targets = parent.targets if isinstance(parent, ast.Assign) else []
        names = [each for each in targets if isinstance(each, ast.Name)]
        return [
            node,
            *(x for name in names for x in self._reads[name.id] if name in self.bindings_of(x)),
        ]

    def is_for_some_releases(self, node: ast.AST) -> bool:
        """Tells whether the code expects that this may be missing, and has another way."""
        for around in self.ancestors(node):
            if isinstance(around, ast.If | ast.IfExp):
                words = ast.dump(around.test)
                if "'__version__'" in words or "'hasattr'" in words:
                    return True
            elif isinstance(around, ast.Try) and around.handlers:
                caught = " ".join(ast.dump(each.type) for each in around.handlers if each.type)
                only_imports = all(isinstance(x, ast.Import | ast.ImportFrom) for x in around.body)
                if only_imports or (len(around.body) < 3 and any(x in caught for x in MISSING)):
                    return True
        return False


def _bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.arg):
        return node.arg
    is_named = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    return getattr(node, "name", None) if is_named or isinstance(node, ast.ExceptHandler) else None
