"""Parses Python 2 or 3, and knows where in the text each node stands.

It parses a *skeleton*: a text of the same length in which comments are blank, strings are filled
with underscores, and Python 2's own forms are spelled as something that Python 3 takes.
"""

import ast
import re
import warnings
from itertools import accumulate

Span = tuple[int, int]

STRING = r"""(?P<quote>'''|\"\"\"|'|")(?P<inside>(?:\\.|(?!(?P=quote))[^\\])*)(?P=quote)"""
STRING_OR_COMMENT = re.compile(rf"(?s)#[^\r\n]*|{STRING}")
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
STATEMENT = r"(?:^|(?<=[\r;:]))[ \t]*"
UP_TO_A_COMMA = r"(?:[^,:()\r\n]|\((?:[^()]|\([^()]*\))*\))+"
# Each pattern's last group is replaced.
OF_PYTHON_2 = {
    rf"{STATEMENT}prin(t)(?=[ \t]*(?!if\b|in\b|is\b)[-\w'\"`\[{{~])(?!\w)": ",",
    rf"{STATEMENT}exe(c)(?=[ \t]+[\w'\"])": ",",
    rf"{STATEMENT}except\b{UP_TO_A_COMMA}(,)": "|",
    rf"{STATEMENT}raise\b{UP_TO_A_COMMA}(,)": "|",
    r"(?<![\w.])(0)(?=0*[1-7]\d*[lL]?(?![\w.]))": "1",
    r"(?<![\w.])(?:0[xX][\da-fA-F]+|\d+)([lL])\b": " ",
    r"(?i)\b(u)r['\"]": " ",
    r"(<>)": "!=",
    r"\b(a)(?:sync|wait)(?=[ \t]*[=,).])": "_",
}
MAGIC = re.compile(r"(?m)^[ \t]*(?:\w+ *= *)?([%!].*|\?.*|[\w.]+\?+)(?=\r?$)")


def _blank(found: re.Match[str]) -> str:
    if not found["quote"]:
        return " " * len(found[0])
    inside = re.sub(r"(?s)(\\[\r\n]|[\r\n])|.", lambda x: x[1] or "_", found["inside"])
    return found["quote"] + inside + found["quote"]


def _without_magics(text: str) -> str:
    """A line that starts with % inside brackets is Python's own."""

    def blank(found: re.Match[str]) -> str:
        before = STRING_OR_COMMENT.sub("", text[: found.start()])
        is_inside = sum(map(before.count, "([{")) > sum(map(before.count, ")]}"))
        if is_inside or before.rstrip("\r\n").endswith("\\"):
            return found[0]
        return text[found.start() : found.start(1)] + "0".ljust(len(found[1]))

    return MAGIC.sub(blank, text)


def skeleton_of(text: str, is_cell: bool = False) -> str:
    skeleton = STRING_OR_COMMENT.sub(_blank, _without_magics(text) if is_cell else text)
    skeleton = re.sub(r"[^\0-\x7f]", "_", skeleton)
    for pattern, stand_in in OF_PYTHON_2.items():
        letters = list(skeleton)
        for found in re.finditer(pattern, skeleton, re.MULTILINE):
            letters[slice(*found.span(1))] = stand_in
        skeleton = "".join(letters)
    return re.sub(r"`([^`]*)`", r"(\1)", skeleton)


def parse(skeleton: str, start: int) -> tuple[list[ast.stmt], dict[ast.AST, Span]]:
    """The spans count from that start. It raises a SyntaxError."""
    lines = LINE.findall(skeleton)
    # In Python 2, a tab is as good as the spaces up to the next multiple of eight.
    spread = [re.sub(r"^[ \t]+", lambda x: x[0].expandtabs(), line) for line in lines]
    starts = accumulate(map(len, lines), initial=start)
    zeros = [
        at + len(line) - len(wide) for at, line, wide in zip(starts, lines, spread, strict=False)
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse("".join(spread))
    spans: dict[ast.AST, Span] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.expr | ast.stmt | ast.alias) and node.end_lineno:
            end = zeros[node.end_lineno - 1] + (node.end_col_offset or 0)
            spans[node] = zeros[node.lineno - 1] + node.col_offset, end
    return tree.body, spans
