"""The text of a call, taken apart so that its arguments can change and its layout stay."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass

from cntk_env.modernizing.changes import NeedsAPerson
from cntk_env.modernizing.documents import Document
from cntk_env.modernizing.parsing import Span
from cntk_env.modernizing.releases import Signature

KEYWORD = re.compile(r"\w+(\s*=\s*)")
COMMENT = re.compile(r"#[^\r\n]*\r?\n?[ \t]*")


def has_stars(call: ast.Call) -> bool:
    is_starred = any(isinstance(each, ast.Starred) for each in call.args)
    return is_starred or any(each.arg is None for each in call.keywords)


def parameters_given(call: ast.Call, signature: Signature) -> list[str]:
    """Names the parameter that each argument goes to. With stars it names none.

    It raises a TypeError if they do not fit. Those beyond the named ones are *0, *1 and so on.
    """
    keywords = [each.arg for each in call.keywords if each.arg]
    if not signature.takes_any_keyword and set(keywords) - set(signature.names):
        raise TypeError
    if has_stars(call):
        return []
    more = [f"*{place}" for place in range(len(call.args))] * signature.takes_more
    names = [*signature.names, *more][: len(call.args)] + keywords
    if len(set(names)) < len(call.args) + len(keywords) or signature.required - set(names):
        raise TypeError
    return names


def _spans_between_commas(document: Document, call: ast.Call) -> list[Span]:
    """A node's own span leaves out the brackets around it."""
    skeleton, end = document.skeleton, document.spans[call][1] - 1
    start = skeleton.index("(", document.spans[call.func][1]) + 1
    spans = []
    for node in [*call.args, *(each.value for each in call.keywords)]:
        comma = skeleton.find(",", document.spans[node][1], end)
        stop = end if comma < 0 else comma
        text = skeleton[start:stop]
        spans.append((stop - len(text.lstrip(" \t\r\n\\")), start + len(text.rstrip(" \t\r\n\\"))))
        start = stop + 1
    return spans


@dataclass
class Argument:
    name: str  # of its parameter
    text: str
    node: ast.expr | None = None
    equals: str = ""  # how the sign after its keyword is written, if it has one
    before: str = " "  # the spaces and comments since the last comma
    after: str = ""


class Call:
    def __init__(
        self, document: Document, node: ast.Call, names: list[str], text_of: Callable[[Span], str]
    ) -> None:
        self.arguments: list[Argument] = []
        skeleton, end = document.skeleton, document.spans[node][1] - 1
        at = skeleton.index("(", document.spans[node.func][1]) + 1
        values = [*node.args, *(each.value for each in node.keywords)]
        for name, value, span in zip(
            names, values, _spans_between_commas(document, node), strict=True
        ):
            keyword = KEYWORD.match(skeleton, span[0]) if value not in node.args else None
            text = text_of((keyword.end() if keyword else span[0], span[1]))
            equals = document.text[slice(*keyword.span(1))] if keyword else ""
            comma = skeleton.find(",", span[1], end)
            after = document.text[span[1] : comma] if comma >= 0 else ""
            self.arguments.append(
                Argument(name, text, value, equals, document.text[at : span[0]], after)
            )
            at = comma + 1 if comma >= 0 else span[1]
        self._ends_with_a_comma = bool(values) and skeleton[at - 1] == ","
        self._tail = document.text[at:end]

    def get(self, name: str) -> Argument | None:
        return next((each for each in self.arguments if each.name == name), None)

    def add(self, name: str, text: str) -> None:
        self.arguments.append(Argument(name, text, equals="=", before=" " * bool(self.arguments)))

    def take(self, name: str) -> Argument | None:
        """Takes it out of the call. The comments beside it stay."""
        if not (taken := self.get(name)):
            return None
        place = self.arguments.index(taken)
        del self.arguments[place]
        left = taken.before + taken.after
        if place < len(self.arguments):
            following = self.arguments[place]
            if "#" in left or (place == 0 and "#" not in following.before):
                following.before = left + following.before.lstrip(" \t\r\n")
        elif "#" in left:
            self._tail = left + self._tail
        return taken

    def comments(self) -> str:
        gaps = [each.before + each.after for each in self.arguments] + [self._tail]
        return "".join(COMMENT.findall("".join(gaps)))

    def text_for(self, signature: Signature | None) -> str:
        """An argument gets a keyword once its place is no longer that of its parameter."""
        parts, are_in_place = [], True
        for place, each in enumerate(self.arguments):
            is_extra = each.name.startswith("*")
            if signature and not is_extra:
                if each.name not in signature.names and not signature.takes_any_keyword:
                    raise NeedsAPerson(f"its argument {each.name} is gone")
                are_in_place &= signature.names[place : place + 1] == [each.name]
            are_in_place &= not each.equals
            keyword = "" if are_in_place or is_extra else each.name + (each.equals or "=")
            parts.append(each.before + keyword + each.text + each.after)
        if signature and (missing := signature.required - {x.name for x in self.arguments}):
            raise NeedsAPerson(f"it now needs the argument {min(missing)}")
        return (
            "("
            + ",".join(parts)
            + "," * (self._ends_with_a_comma and bool(parts))
            + self._tail
            + ")"
        )
