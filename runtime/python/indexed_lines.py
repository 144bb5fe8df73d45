"""Files that CNTK makes an index of. It stops at a blank line that comes after the first row."""

import os
import re

import numpy

from .text_files import BLOCK, InputFile, without_marks

MYPY = False
if MYPY:
    from typing import Any, Iterator

BLANK_LINE = re.compile(b"(?m)^[ \t\r]*(\n|(?<=[ \t\r])\\Z)")


def has_blank_line(block):
    # type: (bytes) -> bool
    """numpy rules most blocks out, several times as fast as the pattern."""
    codes = numpy.frombuffer(block, numpy.uint8)
    if not block or (
        codes[0] > ord(" ") and not ((codes[:-1] == ord("\n")) & (codes[1:] <= ord(" "))).any()
    ):
        return False
    return bool(BLANK_LINE.search(block))


class IndexedLines(InputFile):
    """The base64 image reader's file is one of these as it is."""

    skips_blank_lines = False  # whether CNTK does

    def is_numbered_by_line(self, first_row):
        # type: (bytes) -> bool
        return first_row.count(b"\t") < 2

    def needs_cleaning(self):
        # type: () -> bool
        return self.has_foreign_lines() or any(map(has_blank_line, self.blocks()))

    def end(self):
        # type: () -> bytes
        with open(self.name, "rb") as stream:
            stream.seek(max(0, os.path.getsize(self.name) - BLOCK))
            return bytes(stream.read())

    def mended(self, block):
        # type: (bytes) -> bytes
        return without_marks(block)

    def cleaned(self):
        # type: () -> Iterator[bytes]
        """Blank lines before the first row stay: CNTK passes over them, and counts them."""
        first_row, has_dropped = b"", False
        for block in map(self.mended, self.blocks()):
            if not first_row:
                start, block = block, block.lstrip()
                yield start[: len(start) - len(block)]
                first_row = block.partition(b"\n")[0]
            rows = block.rstrip()
            is_renumbered = has_dropped and bool(rows)
            if not self.skips_blank_lines and has_blank_line(block):
                if has_blank_line(rows):
                    rows, is_renumbered = BLANK_LINE.sub(b"", rows), True
                block, has_dropped = rows + b"\n" * bool(rows), True
            if is_renumbered and not self.renumbered_from and self.is_numbered_by_line(first_row):
                self.renumbered_from = self._first_gap()
            yield block

    def require_numbering(self, is_any_mended):
        # type: (bool) -> None
        """CNTK counts a blank line that it skips. That stands only if it could read every file."""
        if is_any_mended and self.skips_blank_lines:
            self.renumbered_from = self._first_gap()
        super(IndexedLines, self).require_numbering(is_any_mended)

    def _first_gap(self):
        # type: () -> Any
        before = None
        for number, _ in self.lines():
            if before and number > before + 1:
                return before + 1
            before = number
        return None
