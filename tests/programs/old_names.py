"""old_names.py SOURCE MODULE...: prints what those modules of SOURCE offer, as they are imported.

That is each public name that the module defines, each member of its classes, and the arguments of
each function. Run on the last release and then on this one, the two answers can be compared.
"""

import ast
import importlib
import inspect
import json
import sys
from pathlib import Path


def defined(body):
    for node in body:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield node.name
            if isinstance(node, ast.ClassDef):
                yield from (node.name + "." + member for member in defined(node.body))
        elif isinstance(node, ast.Assign):
            names = (part for target in node.targets for part in ast.walk(target))
            yield from (name.id for name in names if isinstance(name, ast.Name))
        elif isinstance(node, ast.If):
            yield from defined(node.body + node.orelse)


def describe(value):
    if inspect.isfunction(value) or (inspect.isclass(value) and not issubclass(value, Exception)):
        try:
            parameters = inspect.signature(value).parameters.values()
        except ValueError:
            return []
        return [p.name + ("?" if p.default is not p.empty else "") for p in parameters]
    return []


source, offered = Path(sys.argv[1]), {}
for name in sys.argv[2:]:
    path = source.joinpath(*name.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    module = importlib.import_module(name)
    offered[name] = []
    for dotted in defined(ast.parse(path.read_text("utf-8")).body):
        value = module
        for part in dotted.split("."):
            value = getattr(value, part, NotImplemented)
        if value is not NotImplemented and "._" not in "." + dotted:
            offered[name + ":" + dotted] = describe(value)
print(json.dumps(offered))
