"""A reader's file, and the copy that CNTK reads in its place where it could not read the file.

What Microsoft's wheel reads must come out the same. So a copy keeps each line's number, by which
several files are joined, or else remembers the first line where it could not.
"""

import atexit
import codecs
import io
import os
import re
import shutil
import tempfile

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
    """After `prepare`, CNTK can open `for_cntk` for as long as this object lives."""

    scanners = None  # type: Any  # a library; install.py sets it

    def __init__(self, name):
        # type: (Any) -> None
        self.name, self.for_cntk = paths.for_python(name), paths.for_cntk(name)
        self.is_unchecked = False  # then `needs_cleaning` is still to be asked
        self.is_mended = False
        self.renumbered_from = None  # type: Optional[int]

    def prepare(self):
        # type: () -> None
        if not os.path.isfile(self.name):
            return
        if not self.is_unchecked and self.needs_cleaning():
            self.clean()
        elif re.search(MISREAD, self.for_cntk):
            if paths.IS_WINDOWS:
                self._copy(self._stored_blocks())
            else:
                self._hold(open(self.name, "rb"))

    def clean(self):
        # type: () -> None
        self._copy(self.cleaned())
        self.is_unchecked, self.is_mended = False, True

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
                unnamed.flush()
                self._hold(unnamed)

    def _stored_blocks(self):
        # type: () -> Iterator[bytes]
        with open(self.name, "rb") as stream:
            for block in iter(lambda: stream.read(BLOCK), b""):
                yield block + stream.readline()

    def _decoded_blocks(self):
        # type: () -> Iterator[bytes]
        is_wide = self.start().startswith(UTF_16)
        read_as, kept_as = ("utf-16", "utf-8") if is_wide else ("latin-1", "latin-1")
        line_end = "\n" if b"\n" in self.start() else None
        try:
            with io.open(self.name, encoding=read_as, newline=line_end) as stream:
                for text in iter(lambda: stream.read(BLOCK), ""):
                    yield (text + stream.readline()).encode(kept_as)
        except UnicodeError as error:
            raise RuntimeError("%s starts as UTF-16, and is damaged: %s" % (self.name, error))

    def blocks(self):
        # type: () -> Iterator[bytes]
        """Each ends where a line does, and is in the encoding that CNTK reads."""
        return self._decoded_blocks() if self.has_foreign_lines() else self._stored_blocks()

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
        """Asks native/helpers/scan.c, which only Linux has."""
        scan = getattr(self.scanners, "cntk_env_is_plain_" + kind, None)
        return bool(scan and scan(paths.as_bytes(self.name)))

    def lines(self):
        # type: () -> Iterator[Tuple[int, bytes]]
        """Gives those that are not blank, each with its number and without its last LF."""
        lines = (line for block in self.blocks() for line in io.BytesIO(block))
        for number, line in enumerate(lines, 1):
            if without_marks(line).strip():
                yield number, line.rstrip(b"\n")

    def at_line(self, number, cause):
        # type: (int, Any) -> str
        return "%s, line %d: %s" % (self.name, number, cause)

    def require_numbering(self, is_any_mended):
        # type: (bool) -> None
        """Files that name no sequences are joined by the numbers of their lines."""
        if self.renumbered_from:
            cause = (
                "this file is joined with another by its line numbers, and this line is blank. "
                "If it only makes room, delete it. If it stands for a row that this file lacks, "
                "start each line of every file with its row's number"
            )
            raise RuntimeError(self.at_line(self.renumbered_from, cause))

    def needs_cleaning(self):
        # type: () -> bool
        return False

    def cleaned(self):
        # type: () -> Iterator[bytes]
        return (without_marks(block) for block in self.blocks())

    def explain(self, message):
        # type: (str) -> Optional[str]
        """If CNTK's message is about this file, names the first line that is wrong."""
        return None


class LabelList(InputFile):
    """Each line is a label. CNTK itself passes over the empty ones."""

    def needs_cleaning(self):
        # type: () -> bool
        return self.has_foreign_lines() or self.start().startswith(codecs.BOM_UTF8)


def without_marks(block):
    # type: (bytes) -> bytes
    """A byte order mark starts a file, and so starts some lines of files that were joined."""
    if codecs.BOM_UTF8[:1] not in block:
        return block
    return re.sub(b"(?m)^" + codecs.BOM_UTF8, b"", block)
