"""CNTK's text format. Its reader stops at a blank line, and says only that there was an error."""

import re
import warnings

from .text_files import InputFile, has_blank_line, shown

MYPY = False
if MYPY:
    from typing import Any, Iterator, List, Optional, Tuple

NUMBER = b"[-+]?\\d+(\\.(\\d+([eE][-+]?\\d+)?)?|[eE][-+]?\\d+)?$"
WITH_A_COMMA = b"(\\d+:)?[-+]?\\d+(,\\d+)?([eE][-+]?\\d+)?$"
THOUSANDS = b"(\\d+:)?[-+]?[1-9]\\d{0,2},\\d{3}$"


class TextFormatFile(InputFile):
    can_be_checked_later = True

    def __init__(self, name, streams):
        # type: (Any, List[Any]) -> None
        self.streams = {
            _as_bytes(each.m_stream_alias or each.m_stream_name): (each.m_dim, each.m_is_sparse)
            for each in streams
        }
        self.has_decimal_commas = False
        super(TextFormatFile, self).__init__(name)

    def _samples(self, line):
        # type: (bytes) -> Iterator[Tuple[bytes, List[bytes]]]
        """Gives the name and the values of each stream that is read."""
        for words in (part.split() for part in line.split(b"|")[1:]):
            if words and words[0] in self.streams:
                yield words[0], words[1:]

    def _commas_are_decimal(self):
        # type: () -> bool
        """They are not where they could as well separate values, or thousands."""
        is_proved = False
        for _, line in self.lines():
            for name, values in self._samples(line):
                size, is_sparse = self.streams[name]
                commas = [value for value in values if b"," in value]
                if commas and not is_sparse and len(values) != size:
                    return False
                if not all(re.match(WITH_A_COMMA, value) for value in values):
                    return False
                is_proved = is_proved or not all(re.match(THOUSANDS, value) for value in commas)
        return is_proved

    def needs_cleaning(self):
        # type: () -> bool
        if self.is_unchecked and self.is_plain("ctf"):
            return False
        names = b"|".join(map(re.escape, self.streams))
        comma_in_a_stream = re.compile(b"\\|(?:" + names + b")[ \\t][^|\\n,]*,")
        has_commas = is_untidy = self.has_foreign_lines()
        for block in self.blocks():
            is_untidy = is_untidy or has_blank_line(block)
            has_commas = has_commas or bool(b"," in block and comma_in_a_stream.search(block))
        self.has_decimal_commas = has_commas and self._commas_are_decimal()
        if self.has_decimal_commas:
            warnings.warn(
                "%s has commas in its numbers; they are read as decimal points" % self.name
            )
        return is_untidy or self.has_decimal_commas

    def _mended(self, line):
        # type: (bytes) -> bytes
        if not self.has_decimal_commas:
            return line
        return re.sub(b"(?<=\\d),(?=\\d)", b".", line)

    def cleaned(self):
        # type: () -> Iterator[bytes]
        return (self._mended(line) + b"\n" for _, line in self.lines())

    def _faults(self, line):
        # type: (bytes) -> Iterator[str]
        samples = list(self._samples(line))
        if not re.match(b"\\d*\\s*\\|", line):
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
            for fault in self._faults(self._mended(line)):
                return self.at_line(number, fault)
        return None


def _as_bytes(text):
    # type: (Any) -> Any
    return text if isinstance(text, bytes) else text.encode("utf-8")
