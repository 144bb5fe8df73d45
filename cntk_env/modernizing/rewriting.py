"""Makes the edits to one file."""

import ast
import builtins
import re
from contextlib import suppress

from cntk_env.modernizing import calls, changes, evidence, new_imports, releases, results
from cntk_env.modernizing.arguments import COMMENT, Call, has_stars, parameters_given
from cntk_env.modernizing.changes import NeedsAPerson
from cntk_env.modernizing.documents import Edits, edited
from cntk_env.modernizing.parsing import Span
from cntk_env.modernizing.releases import LATEST, MODULE
from cntk_env.modernizing.sources import FOREIGN, Source

Reference = ast.Name | ast.Attribute


class Rewriter:
    def __init__(self, source: Source, possible: frozenset[int]) -> None:
        """With no possible release, each use is taken by itself."""
        self.source, self.possible, self.document = source, possible, source.document
        self.edits: Edits = {}
        self._needed: dict[str, int] = {}  # new import statements, and the first place to need each
        self._hidden: set[str] = set()  # names of Python's own that a star now brings too
        self._at = 0  # the place of the expression in hand
        found = re.search(r"\r\n|\r|\n", self.document.text)
        self._line_end = found[0] if found else "\n"

    def _text_of(self, span: Span) -> str:
        return edited(self.document.text, self.edits, span)

    def _replace(self, span: Span, text: str) -> None:
        if text != self._text_of(span):
            inner = [x for x in self.edits if span[0] <= x[0] and x[1] <= span[1]]
            self.edits = {x: new for x, new in self.edits.items() if x not in inner} | {span: text}

    def _name_of_module(self, module: str, needed: set[str]) -> str:
        """Gives the name under which the whole file has it, or else asks for its import."""
        scopes = self.source.scopes
        for statement in (x for x in self.source.new_imports if x in scopes.tree.body):
            for each in self.source.new_imports[statement]:
                is_it = not each.name and (each.module if each.alias else each.bound) == module
                is_early = self.document.spans[statement][0] < self._at
                if is_it and is_early and not scopes.binds_anywhere(each.bound):
                    return each.bound
        if scopes.binds_anywhere(module):
            raise NeedsAPerson(f"the name {module} is needed for that package; rename yours")
        needed.add(f"import {module}")
        return module

    def _name_for(self, thing: str, reference: Reference, needed: set[str]) -> str:
        if self.source.thing(reference, None) == thing:
            return self._text_of(self.document.spans[reference])
        if thing.startswith(MODULE) and not thing.startswith(MODULE + "cntk"):
            module, name = thing.removeprefix(MODULE), ast.unparse(reference)
            if not isinstance(reference, ast.Name):
                return self._name_of_module(module, needed)
            if self.source.table(None).get(name) != FOREIGN + module:  # a star used to bring it
                needed.add(f"import {module}" + f" as {name}" * (name != module))
            return name
        if not (path := releases.path_to(thing)):
            raise changes.is_gone(thing.removeprefix(MODULE))
        if path.startswith("cntk.io.transforms"):  # `import cntk` does not load it
            needed.add("import cntk.io.transforms")
        return self._name_of_module("cntk", needed) + path.removeprefix("cntk")

    def _translation(
        self, reference: Reference, release: int, possible: frozenset[int], needed: set[str]
    ) -> tuple[ast.expr, str]:
        """Gives the node to replace, and its new text if it was written for that release."""
        thing = self.source.thing(reference, release) or ""
        call, then = self.source.call_of(reference), releases.signature_of(release, thing)
        successor = changes.successor_of(thing)

        def spell(text: str) -> str:
            return re.sub(r"\bcntk(?=\.)", lambda _: self._name_of_module("cntk", needed), text)

        if thing in changes.table("values"):
            return reference, spell(changes.table("values")[thing])
        if thing == "Input":  # it handed its arguments on
            then = releases.signature_of(release, "input_variable")
        if not call or not then or has_stars(call):
            now = releases.signature_of(LATEST, successor)
            is_changed = then and now and now.names[: len(then.names)] != then.names
            if call and (is_changed or thing in ("Input", "input_variable")):
                raise NeedsAPerson(
                    "its parameters have changed, and a star hides which it is given"
                )
            return reference, self._name_for(successor, reference, needed)

        parts = Call(self.document, call, parameters_given(call, then), self._text_of)
        job = calls.Job(self.source, parts, release, possible, thing, spell, successor)
        text = calls.translate(job, lambda new: self._name_for(new, reference, needed))
        if job.remark:
            self.document.notes.append((self._at, f"{ast.unparse(reference)}: {job.remark}"))
        return call, text

    def _rewrite(self, reference: Reference) -> None:
        own = evidence.of_reference(self.source, reference)
        possible = (own & self.possible) or own
        if not self.possible and LATEST in own:
            return
        possible = frozenset(x for x in possible if self.source.thing(reference, x))
        if not possible:
            name = ast.unparse(reference)
            if own and hasattr(builtins, name) and self.source.thing(reference, None):
                self._hidden.add(name)
            if not own:
                raise NeedsAPerson("these arguments fit no release that we know")
            return
        outcomes: dict[tuple[ast.expr, str], set[str]] = {}
        for release in sorted(possible):
            needed: set[str] = set()
            with suppress(TypeError):
                outcomes[self._translation(reference, release, possible, needed)] = needed
        if len({self._whole_call(reference, *each) for each in outcomes}) != 1:
            span = releases.title_of(possible)
            raise NeedsAPerson(f"its meaning changed within {span}; say which with --written-for")
        (node, text), needed = outcomes.popitem()
        self._replace(self.document.spans[node], text)
        self._need(needed)

    def _whole_call(self, reference: Reference, node: ast.expr, text: str) -> str:
        call = self.source.call_of(reference)
        if not call or node is call:
            return text
        return text + self._text_of((self.document.spans[node][1], self.document.spans[call][1]))

    def _change_a_result(self, change: results.Change) -> None:
        start, end = self.document.spans[change.node]
        if change.problem:
            raise NeedsAPerson(change.problem)
        if change.attribute and isinstance(change.node, ast.Attribute):
            self._replace((end - len(change.node.attr), end), change.attribute)
        if change.arguments and isinstance(change.node, ast.Call):
            start = self.document.skeleton.index("(", self.document.spans[change.node.func][1]) + 1
            comments = "".join(COMMENT.findall(self.document.text[start:end]))
            listed = ", ".join(self._text_of(self.document.spans[x]) for x in change.arguments)
            self._replace((start, end - 1), comments + listed)
        if change.is_to_be_an_array:
            needed: set[str] = set()
            numpy = self._name_of_module("numpy", needed)
            self._replace((start, end), f"{numpy}.asarray({self._text_of((start, end))})")
            self._need(needed)

    def _need(self, statements: set[str]) -> None:
        for statement in statements:
            self._needed[statement] = min(self._at, self._needed.get(statement, self._at))

    def _add_imports(self) -> None:
        """They go before the first import of CNTK, or else before the first use."""
        spans, body = self.document.spans, self.source.scopes.tree.body
        of_cntk = [
            x for x, listed in self.source.imports.items() if any(y.is_of_cntk for y in listed)
        ]
        at = min([*self._needed.values(), *(spans[x][0] for x in of_cntk if x in body)])
        first = next(x for x in body if spans[x][1] > at)
        start = min(spans[x][0] for x in [first, *getattr(first, "decorator_list", [])])
        start = max(self.document.text.rfind(x, 0, start) for x in "\r\n") + 1
        lines = "".join(statement + self._line_end for statement in sorted(self._needed))
        self.edits[start, start] = lines

    def run(self, own_methods: set[str]) -> Edits:
        source, spans = self.source, self.document.spans
        work: list[tuple[ast.expr, Reference | results.Change]] = []
        work += [(source.call_of(each) or each, each) for each in source.references]
        if self.possible:
            work += [(x.node, x) for x in results.changes_in(source, self.possible, own_methods)]
        for node, each in sorted(
            work, key=lambda x: (spans[x[0]][1], -spans[x[0]][0])
        ):  # inner first
            self._at = spans[node][0]
            try:
                if isinstance(each, results.Change):
                    self._change_a_result(each)
                else:
                    self._rewrite(each)
            except NeedsAPerson as why:
                what = "" if isinstance(each, results.Change) else f"{ast.unparse(each)}: "
                self.document.notes.append((self._at, what + str(why)))
        for statement, listed in source.new_imports.items():
            if listed != source.imports[statement]:
                text = new_imports.text_for(self.document, statement, listed, self._line_end)
                self._replace(spans[statement], text)
            starred = {
                x for each in listed if each.name == "*" for x in source.names_from(each, None)
            }
            if hidden := ", ".join(sorted(self._hidden & starred)):
                self._replace(spans[statement], f"{self._text_of(spans[statement])}; del {hidden}")
        if self._needed:
            self._add_imports()
        return self.edits
