"""Finds what a script or a notebook imports, without running it.

It reads tokens and builds no syntax tree, since the code may be Python 2's.
"""

import io
import json
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

IMPORT = re.compile(r"import (.+)|from (\w[\w. ]*) import (.+)")
MAY_FAIL = ("try", "except", "if", "elif", "else")
# CNTK 2.5.1 means something else by these than the later releases do.
READ_OTHERWISE = {
    r"(?i:convolution)\w* \(.* groups = (?!1 )": "grouped convolutions",
    r"\b(depth_to_space|space_to_depth) \(": "depth_to_space or space_to_depth",
}
SKIPPED = (tokenize.COMMENT, tokenize.NL)


@dataclass(frozen=True, order=True)
class Import:
    module: str
    name: str = ""  # what `from` takes from it

    @property
    def root(self) -> str:
        return self.module.partition(".")[0]

    def __str__(self) -> str:
        return f"from {self.module} import {self.name}" if self.name else f"import {self.module}"


@dataclass
class Code:
    needed: set[Import] = field(default_factory=set)
    optional: set[Import] = field(default_factory=set)  # the code expects that these may fail
    telling: set[str] = field(default_factory=set)  # those of READ_OTHERWISE that it has
    is_python_2: bool = False

    def add(self, other: "Code") -> None:
        self.needed |= other.needed
        self.optional |= other.optional
        self.telling |= other.telling

    @property
    def roots(self) -> set[str]:
        return {each.root for each in self.needed | self.optional}


def _statements(source: str) -> Iterator[tuple[list[str], list[str]]]:
    """Gives each statement's words, and the first word of each block around it."""
    words: list[str] = []
    blocks: list[str] = []
    opener = ""
    with suppress(tokenize.TokenError, SyntaxError):  # what came before the fault still counts
        for token in tokenize.generate_tokens(io.StringIO(source, newline=None).readline):
            if token.type == tokenize.INDENT:
                blocks.append(opener)
            elif token.type == tokenize.DEDENT:
                blocks.pop()
            elif token.type == tokenize.NEWLINE or token.string == ";":
                yield words, blocks
                opener, words = "" if "__name__" in words else "".join(words[:1]), []
            elif token.type not in SKIPPED:
                words.append(token.string)


def _imports(words: list[str]) -> Iterator[Import]:
    if found := IMPORT.fullmatch(" ".join(word for word in words if word not in ("(", ")"))):
        for item in (found[1] or found[3]).split(","):
            name = item.partition(" as ")[0].replace(" ", "")
            if found[2]:
                yield Import(found[2].replace(" ", ""), name.strip("*"))
            elif name:
                yield Import(name)


def scan(source: str) -> Code:
    code = Code()
    for words, blocks in _statements(source):
        is_optional = any(block in MAY_FAIL for block in blocks)
        (code.optional if is_optional else code.needed).update(_imports(words))
        code.telling |= {
            x for pattern, x in READ_OTHERWISE.items() if re.search(pattern, " ".join(words))
        }
        is_print_statement = len(words) > 1 and words[0] == "print" and words[1][0] not in "(=.,"
        code.is_python_2 = code.is_python_2 or is_print_statement or "has_key" in words
    return code


def _cells(notebook: Path) -> Iterator[str]:
    """Before version 4, the cells were in worksheets, and their text was called `input`."""
    document = json.loads(notebook.read_bytes())
    for sheet in document.get("worksheets", [document]):
        for cell in (cell for cell in sheet["cells"] if cell["cell_type"] == "code"):
            text = "".join(cell.get("source") or cell.get("input") or "")
            yield re.sub(r"(?m)^(\s*)(%[%a-z]|![^=]).*", r"\1pass", text)


def read(path: Path) -> Code:
    """Raises a ValueError for a notebook that is damaged."""
    if path.suffix.lower() == ".py":  # only ASCII matters here, in whatever encoding the rest is
        return scan(path.read_text("utf-8-sig", "replace"))
    code = Code()
    try:
        for cell in map(scan, _cells(path)):
            code.add(cell)
            code.is_python_2 = code.is_python_2 or cell.is_python_2
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise ValueError("it is no notebook") from None
    return code
