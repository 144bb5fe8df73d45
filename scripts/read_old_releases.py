"""read_old_releases.py CLONE: notes the names and parameters of CNTK's Python at each early tag.

It reads the source in that clone of CNTK without running it, and writes
cntk_env/modernizing/releases.json. releases.py explains that file.
"""

import ast
import json
import re
import subprocess
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cntk_env.modernizing.releases import FILE, LATEST, MODULE, RELEASES

FOLDER = "bindings/python/"
NOT_THE_API = re.compile(r"tests|contrib|conftest|sample_installer")
# These modules have names that others have too, for other things.
FAMILIES = {
    "cntk.blocks": "Constant Parameter",
    "cntk.layers.blocks": "Constant Parameter",
    "cntk.io.transforms": "color crop mean scale",
    "cntk.ops.sequence": "gather input input_variable reduce_max reduce_sum slice softmax",
    "cntk.random": "normal uniform",
}
LEAKED = ("numpy", "math", "os", "sys", "time")  # scripts get them from a star


def _tag(release: str) -> str:
    tag = re.sub(r"beta (\d+)", r"2.0.beta\1.0", release)
    return "v" + tag.replace("rc ", "2.0.rc")


def _parameters(function: ast.FunctionDef, skipped: int = 0) -> str:
    given = function.args
    names = [each.arg for each in given.args]
    required = len(names) - len(given.defaults)
    words = [name + "=" * (place >= required) for place, name in enumerate(names)][skipped:]
    return " ".join(words + ["*"] * bool(given.vararg) + ["**"] * bool(given.kwarg))


class Release:
    def __init__(self, clone: str, release: str) -> None:
        def git(*words: str) -> bytes:
            return subprocess.run(
                ["git", "-C", clone, *words], capture_output=True, check=True
            ).stdout

        self.trees: dict[str, ast.Module] = {}
        self.packages: set[str] = set()
        self.names: dict[str, dict[str, str]] = {}
        self.stars: dict[str, list[str]] = defaultdict(list)
        self.parameters: dict[str, str] = {}
        listed = (
            git("ls-tree", "-r", "--name-only", _tag(release), FOLDER + "cntk").decode().split()
        )
        for path in (x for x in listed if x.endswith(".py") and not NOT_THE_API.search(x)):
            module = path[len(FOLDER) : -3].replace("/", ".").removesuffix(".__init__")
            self.trees[module] = ast.parse(git("show", f"{_tag(release)}:{path}"))
            self.packages |= {module} if path.endswith("__init__.py") else set()
        for module in sorted(self.trees):
            self._names_in(module)

    def _thing(self, module: str, name: str) -> str:
        is_shared = name in FAMILIES.get(module, "").split()
        return f"{module.rpartition('.')[2]}.{name}" if is_shared else name

    def _defined(self, module: str, statement: ast.stmt) -> Iterator[str]:
        if isinstance(statement, ast.FunctionDef):
            yield statement.name
            if not any("associative" in ast.unparse(x) for x in statement.decorator_list):
                self.parameters[self._thing(module, statement.name)] = _parameters(statement)
        elif isinstance(statement, ast.ClassDef):
            yield statement.name
            for method in (x for x in statement.body if isinstance(x, ast.FunctionDef)):
                is_static = any(ast.unparse(x) == "staticmethod" for x in method.decorator_list)
                if method.name == "__init__":
                    self.parameters[self._thing(module, statement.name)] = _parameters(method, 1)
                elif is_static and statement.name == "ImageDeserializer":
                    self.parameters[f"{statement.name}.{method.name}"] = _parameters(method)
        elif isinstance(statement, ast.Assign):
            yield from (each.id for each in statement.targets if isinstance(each, ast.Name))

    def _imported(self, module: str, statement: ast.ImportFrom) -> Iterator[tuple[str, str]]:
        parts = module.split(".") + ["__init__"] * (module in self.packages)
        start = parts[: -statement.level] if statement.level else []
        source = ".".join(filter(None, [*start, statement.module]))
        for alias in statement.names if source.startswith("cntk") else []:
            theirs, inner = self._names_in(source), f"{source}.{alias.name}"
            if alias.name == "*":
                self.stars[module].append(source)
                yield from ((name, thing) for name, thing in theirs.items() if name[0] != "_")
            else:
                is_module = inner in self.trees or alias.name == "cntk_py"
                otherwise = MODULE + inner if is_module else alias.name
                yield alias.asname or alias.name, theirs.get(alias.name, otherwise)

    def _names_in(self, module: str) -> dict[str, str]:
        if module in self.names or module not in self.trees:
            return self.names.get(module, {})
        names = self.names[module] = {}
        for statement in self.trees[module].body:
            if isinstance(statement, ast.ImportFrom):
                for name, thing in self._imported(module, statement):
                    names[name] = thing
            elif isinstance(statement, ast.Import):
                leaked = (each for each in statement.names if each.name in LEAKED)
                names.update({each.asname or each.name: MODULE + each.name for each in leaked})
            names.update({x: self._thing(module, x) for x in self._defined(module, statement)})
        # Python sets each module that it has loaded on its package.
        for inner in (each for each in self.trees if each.rpartition(".")[0] == module):
            names.setdefault(inner.rpartition(".")[2], MODULE + inner)
        return names

    def entries(self, module: str) -> list[str]:
        def public(of: str) -> dict[str, str]:
            return {name: thing for name, thing in self.names.get(of, {}).items() if name[0] != "_"}

        own, given = public(module), dict[str, str]()
        stars = sorted(
            {x for x in self.stars[module] if public(x) and public(x).keys() < own.keys()}
        )
        for star in stars:
            given |= public(star)
        listed = [(x, thing) for x, thing in self.names[module].items() if given.get(x) != thing]
        names = [name if name == thing else f"{name}={thing}" for name, thing in listed]
        return [".", *(f"*{star}" for star in stars), *(x for x in names if x[:2] != "__")]


def _spans(numbers: list[int]) -> str:
    firsts = [n for n in numbers if n - 1 not in numbers]
    lasts = [n for n in numbers if n + 1 not in numbers]
    return ", ".join(f"{RELEASES[a]} to {RELEASES[b]}" for a, b in zip(firsts, lasts, strict=True))


def _by_span(facts: dict[tuple[str, str], list[int]]) -> dict[str, dict[str, str]]:
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for (owner, fact), numbers in sorted(facts.items()):
        span = _spans(numbers)
        table[owner][span] = f"{table[owner].get(span, '')} {fact}".strip()
    return table


def main(clone: str) -> None:
    warnings.simplefilter("ignore")
    names, parameters = defaultdict(list), defaultdict(list)
    for number, title in enumerate(RELEASES):
        release = Release(clone, title)
        for module in release.trees:
            for entry in release.entries(module):
                names[module, entry].append(number)
        for thing, words in release.parameters.items():
            parameters[thing, words].append(number)
    # What has only ever been in the latest release needs no change, and tells enough by its name.
    earlier = {thing for (thing, _), numbers in parameters.items() if numbers[0] < LATEST}
    kept = {key: numbers for key, numbers in parameters.items() if key[0] in earlier}
    public = {key: numbers for key, numbers in kept.items() if key[0].split(".")[-1][0] != "_"}
    document = {"modules": _by_span(names), "parameters": _by_span(public)}
    Path(FILE).write_text(json.dumps(document, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
