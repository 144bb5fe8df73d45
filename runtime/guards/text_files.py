"""A reader's file, and the copy that CNTK reads in its place where it could not read the file."""

import atexit
import codecs
import ctypes
import io
import os
import re
import shutil
import tempfile

import numpy

from . import paths

MYPY = False
if MYPY:
    from typing import Any, Iterable, Iterator, Optional, Tuple

BLOCK = 1 << 18  # it stays in the processor's cache
UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# A reader's settings pass through a text in which these have a meaning: `a (1).ctf` is cut short.
MISREAD = r"""[;,#$"(){}\[\]\n\r\t]|^[\s']|\s$"""


def shown(data):
    # type: (bytes) -> str
    return repr(data[:80].decode("utf-8", "replace")).lstrip("u")


class InputFile(object):
    """CNTK can open `for_cntk` for as long as this object lives."""

    can_be_checked_later = False  # while CNTK makes its index

    def __init__(self, name):
        # type: (Any) -> None
        self.name, self.for_cntk = paths.for_python(name), paths.for_cntk(name)
        self.is_unchecked = False
        if not os.path.isfile(self.name):
            return
        self.is_unchecked = self.can_be_checked_later and not self.has_foreign_lines()
        if not self.is_unchecked and self.needs_cleaning():
            self.clean()
        elif re.search(MISREAD, self.for_cntk):
            if paths.IS_WINDOWS:
                self._copy(self.blocks())
            else:
                self._hold(open(self.name, "rb"))

    def clean(self):
        # type: () -> None
        self._copy(self.cleaned())

    def _hold(self, stream):
        # type: (Any) -> None
        self.__del__()
        with stream:
            self._descriptor = os.dup(stream.fileno())
        self.for_cntk = "/proc/self/fd/%d" % self._descriptor

    def __del__(self, close=os.close):
        # type: (Any) -> None
        if hasattr(self, "_descriptor"):
            close(self._descriptor)

    def _copy(self, pieces):
        # type: (Iterable[bytes]) -> None
        if paths.IS_WINDOWS:
            folder = tempfile.mkdtemp(prefix="cntk-")
            atexit.register(shutil.rmtree, folder, True)
            self.for_cntk = os.path.join(folder, "copy")
            with open(self.for_cntk, "wb") as named:
                named.writelines(pieces)
        else:  # it has no name, so not even a killed job leaves it behind
            with tempfile.TemporaryFile() as unnamed:
                unnamed.writelines(pieces)
                self._hold(unnamed)

    def blocks(self):
        # type: () -> Iterator[bytes]
        """Each ends where a line does."""
        with open(self.name, "rb") as stream:
            for block in iter(lambda: stream.read(BLOCK), b""):
                yield block + stream.readline()

    def start(self):
        # type: () -> bytes
        with open(self.name, "rb") as stream:
            return bytes(stream.read(BLOCK))

    def has_foreign_lines(self):
        # type: () -> bool
        """PowerShell writes UTF-16, and Excel for the Mac ends lines with a bare CR."""
        start = self.start()
        return start.startswith(UTF_16) or (b"\r" in start[:-1] and b"\n" not in start)

    def is_plain(self, kind):
        # type: (str) -> bool
        """Asks libcntk's scan.c. Windows lacks it."""
        try:
            scan = getattr(ctypes.CDLL("libcntk-guards.so"), "cntk_env_is_plain_" + kind)
        except OSError:
            return False
        return bool(scan(paths.as_bytes(self.name)))

    def lines(self):
        # type: () -> Iterator[Tuple[int, bytes]]
        """Gives those that are not blank, each with its number."""
        is_wide = self.start().startswith(UTF_16)
        read_as, kept_as = ("utf-16", "utf-8") if is_wide else ("latin-1", "latin-1")
        with io.open(self.name, encoding=read_as, errors="replace") as stream:
            for number, text in enumerate(stream, 1):
                line = text.encode(kept_as).replace(codecs.BOM_UTF8, b"").rstrip()
                if line:
                    yield number, line

    def at_line(self, number, cause):
        # type: (int, Any) -> str
        return "%s, line %d: %s" % (self.name, number, cause)

    def needs_cleaning(self):
        # type: () -> bool
        return False

    def cleaned(self):
        # type: () -> Iterator[bytes]
        return (line + b"\n" for _, line in self.lines())

    def explain(self, message):
        # type: (str) -> Optional[str]
        """If CNTK's message is about this file, names the first line that is wrong."""
        return None


class PlainLines(InputFile):
    """A list that CNTK reads line by line, with nothing in it for us to mend."""

    def needs_cleaning(self):
        # type: () -> bool
        if self.has_foreign_lines() or self.start().startswith(codecs.BOM_UTF8):
            return True
        return any(map(has_blank_line, self.blocks()))


def has_blank_line(block):
    # type: (bytes) -> bool
    """numpy rules most blocks out, several times as fast as the pattern."""
    codes = numpy.frombuffer(block, numpy.uint8)
    if codes[0] > ord(" ") and not ((codes[:-1] == ord("\n")) & (codes[1:] <= ord(" "))).any():
        return False
    return bool(re.search(b"\n([ \t\r]*\n|[ \t\r]+\\Z)", b"\n" + block))
