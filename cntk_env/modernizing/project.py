"""Modernizes a folder. Files that import each other are taken to be written for one release."""

import ast
import difflib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cntk_env.modernizing import documents, evidence, new_imports
from cntk_env.modernizing.releases import ALL, LATEST
from cntk_env.modernizing.rewriting import Rewriter
from cntk_env.modernizing.sources import Source
from cntk_env.system import files


@dataclass(frozen=True)
class Changed:
    path: Path
    before: bytes
    after: bytes


@dataclass
class Outcome:
    changed: list[Changed] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what needs a person


class Project:
    def __init__(self, root: Path, paths: list[Path]) -> None:
        self.root, self.outcome = root, Outcome()
        self._sources: dict[Path, Source] = {}
        self._by_stem: dict[str, list[Source]] = {}
        for path in paths:
            try:
                source = self._sources[path] = Source(documents.read(path), self._find)
            except SyntaxError as error:
                line = f":{error.lineno}" * bool(error.lineno)
                self._note(path, line, f"it does not parse, and was left alone: {error.msg}")
            except (OSError, ValueError, RecursionError, MemoryError) as error:
                self._note(path, "", f"it cannot be read, and was left alone: {error}")
            else:
                self._by_stem.setdefault(path.stem, []).append(source)

    def _note(self, path: Path, place: str, text: str) -> None:
        self.outcome.notes.append(f"{path.relative_to(self.root)}{place}: {text}")

    def _find(self, importer: Source, module: str) -> Source | None:
        """It looks beside the file and then above it. Any other folder may be on the path too."""
        name = module.lstrip(".")
        dots, folders = len(module) - len(name), list(importer.document.path.parents)
        for folder in folders[dots - 1 : dots] if dots else folders:
            start = folder.joinpath(*name.split("."))
            for path in (Path(f"{start}.py"), start / "__init__.py"):
                if path in self._sources and name != "cntk":
                    return self._sources[path]
        elsewhere = self._by_stem.get(name, [])
        return elsewhere[0] if len(elsewhere) == 1 and name != "cntk" else None

    def _groups(self) -> list[list[Source]]:
        """A module that has nothing to do with CNTK joins no files together."""
        group_of = {x: [x] for x in self._sources.values() if x.references or _imports_cntk(x)}
        for source in list(group_of):
            for other in (each for each in source.neighbours() if each in group_of):
                if group_of[other] is not group_of[source]:
                    joined = group_of[source] + group_of[other]
                    group_of |= dict.fromkeys(joined, joined)
        return list({id(group): group for group in group_of.values()}.values())

    def _releases(
        self, group: list[Source], said: frozenset[int]
    ) -> Iterator[tuple[Source, frozenset[int]]]:
        """Gives the files that do not run in 2.7, each with the releases that it may be for."""
        own = {source: evidence.of_file(source) for source in group}
        common = ALL.intersection(*own.values())
        for source in group:
            possible = common or own[source]
            possible = (possible & said) or possible
            if LATEST not in possible:
                yield source, possible

    def modernize(self, said: frozenset[int] = ALL) -> Outcome:
        """The user may have said which releases the project was written for."""
        for group in self._groups():
            old = dict(self._releases(group, said))
            for source, possible in old.items():
                for statement, listed in source.imports.items():
                    if not source.scopes.is_for_some_releases(statement):
                        source.new_imports[statement] = new_imports.successors(listed, possible)
            nodes = (node for source in group for node in source.scopes.nodes)
            classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
            methods = {
                x.name for each in classes for x in each.body if isinstance(x, ast.FunctionDef)
            }
            for source, possible in old.items():
                document = source.document
                after = document.content_after(Rewriter(source, possible).run(methods))
                if after != document.content:
                    self.outcome.changed.append(Changed(document.path, document.content, after))
        for path, source in self._sources.items():
            for at, text in sorted(set(source.document.notes)):
                self._note(path, source.document.place_of(at), text)
        self.outcome.changed.sort(key=lambda each: each.path)
        return self.outcome


def _imports_cntk(source: Source) -> bool:
    return any(each.is_of_cntk for listed in source.imports.values() for each in listed)


def patch_for(changed: Changed, root: Path) -> bytes:
    """`patch --binary -p1` and `git apply` take it."""
    name = os.fsencode(changed.path.relative_to(root).as_posix())
    sides = [[x + b"\n" for x in side.split(b"\n")] for side in (changed.before, changed.after)]
    for lines in sides:
        last = lines.pop()
        lines += [last + b"\\ No newline at end of file\n"] * (last != b"\n")
    old, new = [side + name + b"\t" * (b" " in name) for side in (b"a/", b"b/")]
    return b"".join(difflib.diff_bytes(difflib.unified_diff, sides[0], sides[1], old, new))


def write(changed: Changed) -> None:
    """It raises a FileExistsError rather than lose an earlier .orig."""
    kept = changed.path.with_name(changed.path.name + ".orig")
    if not kept.is_file() or kept.read_bytes() != changed.before:  # or else a killed run made it
        with kept.open("xb") as stream:
            stream.write(changed.before)
        shutil.copystat(changed.path, kept)
    files.write_atomically(changed.path, changed.after.decode("utf-8", "surrogateescape"))
