"""A script or a notebook: its code as one text, and its bytes again after changes to that."""

import ast
import io
import json
import re
import tokenize
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cntk_env.modernizing import parsing
from cntk_env.modernizing.parsing import LINE, Span

Edits = dict[Span, str]
JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
OF_ANOTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")


def edited(text: str, edits: Edits, span: Span) -> str:
    """Gives that part of the text, with the edits that lie within it."""
    parts, at = [], span[0]
    for (start, end), new in sorted(edits.items()):
        if span[0] <= start and end <= span[1]:
            parts += [text[at:start], new]
            at = end
    return "".join([*parts, text[at : span[1]]])


class Document:
    """Making one raises a ValueError or a SyntaxError for a file that cannot be read."""

    def __init__(self, path: Path) -> None:
        self.path, self.content = path, path.read_bytes()
        self.text = self.skeleton = ""
        self.tree = ast.Module([], [])
        self.spans: dict[ast.AST, Span] = {}
        self.notes: list[tuple[int, str]] = []  # for a person, by their place in the text
        self._read()

    def _add_code(self, text: str, is_cell: bool = False) -> None:
        start, skeleton = len(self.text), parsing.skeleton_of(text, is_cell)
        self.text, self.skeleton = self.text + text, self.skeleton + skeleton
        statements, spans = parsing.parse(skeleton, start)
        self.tree.body += statements
        self.spans |= spans

    def _read(self) -> None:
        self._encoding, _ = tokenize.detect_encoding(io.BytesIO(self.content).readline)
        self._add_code(self.content.decode(self._encoding, "surrogateescape"))

    def place_of(self, at: int) -> str:
        return f":{len(LINE.findall(self.text[:at] + '.'))}"

    def content_after(self, edits: Edits) -> bytes:
        text = edited(self.text, edits, (0, len(self.text)))
        return text.encode(self._encoding, "surrogateescape")


class _Stored(str):
    """A string of a notebook that knows where the file has it."""

    span: Span


def _with_places(value: Any, places: Iterator[re.Match[str]]) -> Any:
    """An object comes as a tuple of pairs, so that it has lost no key that is there twice."""
    if isinstance(value, str):
        stored = _Stored(value)
        stored.span = next(places).span()
        return stored
    if isinstance(value, tuple):
        return {_with_places(key, places): _with_places(each, places) for key, each in value}
    return [_with_places(each, places) for each in value] if isinstance(value, list) else value


class Notebook(Document):
    def _cells(self) -> Iterator[tuple[int, list[_Stored]]]:
        """Before version 4, the cells were in worksheets, and their text was called `input`."""
        parsed = json.loads(self._json.removeprefix("\ufeff"), object_pairs_hook=tuple)
        document = _with_places(parsed, JSON_STRING.finditer(self._json))
        cells = [x for sheet in document.get("worksheets", [document]) for x in sheet["cells"]]
        for number, cell in enumerate(cells, 1):
            source = cell.get("source") or cell.get("input") or []
            if cell["cell_type"] == "code":
                yield number, [source] if isinstance(source, str) else source  # type: ignore[list-item]

    def _read(self) -> None:
        self._json = self.content.decode()
        self._pieces: dict[int, _Stored] = {}  # by their place in the text
        self._cell_at: dict[int, int] = {}
        try:
            cells = [(number, pieces, "".join(pieces)) for number, pieces in self._cells()]
        except (AttributeError, KeyError, TypeError):
            raise ValueError("it is no notebook") from None
        for number, pieces, text in cells:
            if not OF_ANOTHER_LANGUAGE.match(text):
                self._add_cell(number, pieces, text)

    def _add_cell(self, number: int, pieces: list[_Stored], text: str) -> None:
        start = at = len(self.text)
        self._cell_at[start] = number
        for piece in filter(None, pieces):
            self._pieces[at] = piece
            at += len(piece)
        try:
            self._add_code(text + "\n", is_cell=True)
        except SyntaxError as error:
            before = LINE.findall(text)[: (error.lineno or 1) - 1]
            why = f"this cell does not parse, and was left alone: {error.msg}"
            self.notes.append((start + len("".join(before)), why))

    def place_of(self, at: int) -> str:
        start = max(each for each in self._cell_at if each <= at)
        return f", cell {self._cell_at[start]}, line {len(LINE.findall(self.text[start:at] + '.'))}"

    def content_after(self, edits: Edits) -> bytes:
        """An edit over several of the file's strings gives each one its own lines back."""
        starts, new = list(self._pieces), dict[int, str]()
        groups: list[list[int]] = []
        for start, end in sorted(edits):
            touched = starts[
                bisect_right(starts, start) - 1 : bisect_right(starts, max(start, end - 1))
            ]
            if groups and touched[0] == groups[-1][-1]:
                groups[-1] += touched[1:]
            else:
                groups.append(touched)
        for group in groups:
            span = group[0], group[-1] + len(self._pieces[group[-1]])
            own = {each: text for each, text in edits.items() if span[0] <= each[0] < span[1]}
            lines = LINE.findall(edited(self.text, own, span))
            last = len(group) - 1
            one_each = [*lines, *[""] * last][:last]
            new |= dict(zip(group, [*one_each, "".join(lines[last:])], strict=True))
        is_ascii = self._json.isascii()
        in_json = {
            self._pieces[at].span: json.dumps(x, ensure_ascii=is_ascii) for at, x in new.items()
        }
        return edited(self._json, in_json, (0, len(self._json))).encode()


def read(path: Path) -> Document:
    return Notebook(path) if path.suffix.lower() == ".ipynb" else Document(path)
