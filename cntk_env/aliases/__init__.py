"""Keeps the modules and names of earlier releases working. New code does not use them.

names.py says where each one went, and adapters.py has those whose form has changed. An import
hook serves them, so that no other module has to mention them.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from cntk_env.aliases.names import MEMBERS, MOVED, NAMES, PACKAGES

ROOT = "cntk_env."


def _resolve(target: str) -> Any:
    """The target is MODULE:NAME, or else the name of an adapter."""
    module, _, name = target.rpartition(":")
    found = importlib.import_module(ROOT + (module or "aliases.adapters"))
    for part in name.split("."):
        found = getattr(found, part)
    return found


class _Member:
    """Stands in a class for a method or a property of adapters.py."""

    def __init__(self, adapter: str) -> None:
        self.adapter = adapter

    def __get__(self, instance: object, owner: type) -> Any:
        return _resolve(self.adapter).__get__(instance, owner)


def _add_old_names(module: ModuleType) -> None:
    """Each is looked up when it is first used, and so costs nothing until then."""
    key = module.__name__.removeprefix(ROOT)

    def look_up(name: str) -> Any:
        if name not in NAMES.get(key, {}):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return _resolve(NAMES[key][name])

    vars(module)["__getattr__"] = look_up
    for owner, name, adapter in MEMBERS.get(key, ()):
        setattr(getattr(module, owner), name, _Member(adapter))


class _MovedLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        key = module.__name__.removeprefix(ROOT)
        taken = {}
        for successor in MOVED[key]:
            taken.update(vars(importlib.import_module(ROOT + successor)))
        changed = NAMES.get(key, {})
        kept = {name: taken[name] for name in taken if name[0] != "_" and name not in changed}
        vars(module).update(kept, __all__=[*kept, *changed])
        _add_old_names(module)


class _SurvivorLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _add_old_names(module)


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        key = fullname.removeprefix(ROOT) if fullname.startswith(ROOT) else None
        if key in ("workers.build", "workers.fetch"):  # they import a neighbour, as programs do
            sys.path.extend(path or ())
        if key in MOVED:
            return ModuleSpec(fullname, _MovedLoader(), is_package=key in PACKAGES)
        if (key in NAMES or key in MEMBERS) and (spec := PathFinder.find_spec(fullname, path)):
            spec.loader = _SurvivorLoader(fullname, spec.origin or "")
            return spec
        return None


def install() -> None:
    sys.meta_path.insert(0, _Finder())
