"""CNTK's text format. Its reader stops at a blank line, and says only that there was an error."""

import codecs
import os
import re
import warnings

from .indexed_lines import IndexedLines, has_blank_line
from .text_files import shown, without_marks

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional, Tuple

NUMBER = b"[-+]?\\d+(\\.(\\d+([eE][-+]?\\d+)?)?|[eE][-+]?\\d+)?$"
# A comma that cannot be one between thousands, as that in 1,234 could.
DECIMAL_COMMA = b"\\d,(?:\\d{1,2}(?!\\d)|\\d{4})|\\d{4},\\d|(?<!\\d)0\\d*,\\d|,\\d+[eE]"


class TextFormatFile(IndexedLines):
    def __init__(self, name, streams, has_main_stream):
        # type: (Any, Dict[bytes, Tuple[int, bool]], bool) -> None
        """Each stream's name in the file leads to its size, and to whether it is sparse."""
        super(TextFormatFile, self).__init__(name)
        self.streams, self.has_main_stream = streams, has_main_stream
        self.has_decimal_commas = False
        self.forgives_errors = False  # then CNTK reads on past a bad row, and that must stay so

    def prepare(self):
        # type: () -> None
        self.is_unchecked = os.path.isfile(self.name) and not self.has_foreign_lines()
        super(TextFormatFile, self).prepare()

    def is_numbered_by_line(self, first_row):
        # type: (bytes) -> bool
        return first_row.startswith(b"|")

    def _samples(self, line):
        # type: (bytes) -> Iterator[Tuple[bytes, List[bytes]]]
        """Gives the name and the values of each stream that is read."""
        for words in (part.split() for part in line.split(b"|")[1:]):
            if words and words[0] in self.streams:
                yield words[0], words[1:]

    def _in_a_stream(self, pattern):
        # type: (bytes) -> Any
        names = b"|".join(map(re.escape, self.streams))
        return re.compile(b"\\|(?:" + names + b")[ \\t][^|\\n]*?(?:" + pattern + b")")

    def _too_few_values(self):
        # type: () -> List[Any]
        """Finds samples that have a comma, and that would be whole if it stood between values."""
        patterns = []
        for name, (size, is_sparse) in self.streams.items():
            if not is_sparse and size > 1:
                whole = ("(?:[ \\t]+[^\\s|]+){%d}" % size).encode()
                patterns.append(b"\\|" + re.escape(name) + b"(?!" + whole + b")[ \\t][^|\\n,]*,")
        return [re.compile(pattern) for pattern in patterns]

    def _commas_are_decimal(self):
        # type: () -> bool
        """They are not where they could as well separate values, or thousands."""
        point, proof = self._in_a_stream(b"\\."), self._in_a_stream(DECIMAL_COMMA)
        too_few, is_proved = self._too_few_values(), False
        for block in self.blocks():
            if b"." in block and point.search(block):
                return False
            if b"," in block:
                if any(pattern.search(block) for pattern in too_few):
                    return False
                is_proved = is_proved or bool(proof.search(block))
        return is_proved

    def _has_comma(self, block):
        # type: (bytes) -> bool
        return (
            b"," in block
            and not self.forgives_errors
            and bool(self._in_a_stream(b",").search(block))
        )

    def _has_inner_mark(self, block):
        # type: (bytes) -> bool
        is_possible = codecs.BOM_UTF8[:1] in block and not self.forgives_errors
        return is_possible and b"\n" + codecs.BOM_UTF8 in block

    def is_untidy_at_its_ends(self):
        # type: () -> bool
        """Most files that need cleaning show it there, and need not be indexed in vain."""
        return self._has_comma(self.start()) or has_blank_line(self.end()[-100:].lstrip())

    def needs_cleaning(self):
        # type: () -> bool
        is_untidy = self.has_foreign_lines()
        if not is_untidy and self.is_plain("ctf"):
            return False
        first_row = next(self.lines(), (0, b""))[1]
        # It does pass over a line that lacks the stream which defines the minibatch's size.
        is_by_line = self.is_numbered_by_line(without_marks(first_row).lstrip())
        self.skips_blank_lines = self.has_main_stream and is_by_line
        has_commas = False
        for block in self.blocks():
            is_untidy = is_untidy or (not self.skips_blank_lines and has_blank_line(block))
            is_untidy = is_untidy or self._has_inner_mark(block)
            has_commas = has_commas or self._has_comma(block)
            if has_commas and is_untidy:
                break
        self.has_decimal_commas = has_commas and self._commas_are_decimal()
        if self.has_decimal_commas:
            warnings.warn(
                "%s has commas in its numbers; they are read as decimal points" % self.name
            )
        return is_untidy or self.has_decimal_commas

    def mended(self, block):
        # type: (bytes) -> bytes
        block = block if self.forgives_errors else without_marks(block)
        if not self.has_decimal_commas:
            return block
        if any(b"," in name or b"." in name for name in self.streams):
            return re.sub(b"(?<=\\s)[-+\\d:]+,", lambda found: found.group()[:-1] + b".", block)
        return block.replace(b",", b".")

    def _faults(self, line):
        # type: (bytes) -> Iterator[str]
        samples = list(self._samples(line))
        if not re.match(b"\\d*\\s*\\|", without_marks(line)):
            yield "it must start with | or with a sequence's number, and is %s" % shown(line)
        if not samples:
            yield "it has none of the streams %s" % ", ".join(map(shown, sorted(self.streams)))
        if len(dict(samples)) < len(samples):
            yield "it has a stream twice"
        for name, values in samples:
            size, is_sparse = self.streams[name]
            for value in values:
                index, _, number = value.rpartition(b":") if is_sparse else (b"0", b"", value)
                if b"," in value:
                    yield "the comma in %s is ambiguous; write numbers as in `1234.5 6`" % shown(
                        value
                    )
                if not index.isdigit() or not re.match(NUMBER, number):
                    form = "INDEX:NUMBER" if is_sparse else "a number"
                    yield "%s is not %s, such as -0.5 or 1e-3" % (shown(value), form)
                elif int(index) >= size:
                    yield "%s is outside the %d columns of %s" % (shown(value), size, shown(name))
            if len(values) > size and not is_sparse:
                yield "%s has %d values, and its shape is %d" % (shown(name), len(values), size)

    def explain(self, message):
        # type: (str) -> Optional[str]
        if "Malformed input" not in message and not re.search(
            "allowed errors|sequence id", message
        ):
            return None
        for number, line in self.lines():
            for fault in self._faults(self.mended(line)):
                return self.at_line(number, fault)
        return None
