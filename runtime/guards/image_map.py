"""The image reader's list. CNTK takes only lines of [NUMBER <tab>] PATH <tab> LABEL."""

import codecs
import os
import re
import warnings

from . import paths
from .text_files import InputFile, shown

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional, Tuple

LABEL = b"\\+?(\\d+)(\\.0*(e\\+0+)?)?(\\s+[^\\d\\s].*)?$"
ABOUT_A_MAP = "Cannot open file|zip library|class id|label value|map file|numeric sequence id"


def _exists(path):
    # type: (bytes) -> bool
    """What follows an @ is a name inside a zip file."""
    return os.path.isfile(path.partition(b"@")[0])


class ImageMap(InputFile):
    def __init__(self, name, label_count):
        # type: (Any, int) -> None
        self.label_count = label_count
        self.folders = {}  # type: Dict[bytes, bytes]
        super(ImageMap, self).__init__(name)

    def needs_cleaning(self):
        # type: () -> bool
        if self.has_foreign_lines():
            return True
        for block in () if self.is_plain("map") else self.blocks():
            if b'"' in block or (b"\\" in block and not paths.IS_WINDOWS):
                return True
            if codecs.BOM_UTF8[:1] in block and codecs.BOM_UTF8 in block:
                return True
            # Without its digits, a clean line ends with the tab before its label.
            rest = block.translate(None, b"0123456789\r") + b"\n" * (not block.endswith(b"\n"))
            if rest.count(b"\t\n") != rest.count(b"\n") or (b" " in rest and b" \t" in rest):
                return True
        return False

    def _moved(self, path):
        # type: (bytes) -> bytes
        """Looks for the end of C:/a/b/c.png beside the map. Each folder is looked for once."""
        file, at, inside = path.partition(b"@")
        folder, _, name = file.rpartition(b"/")
        if folder not in self.folders:
            base, parts = os.path.dirname(paths.as_bytes(self.name)) or b".", folder.split(b"/")
            places = [os.path.join(base, *parts[n:]) for n in range(1, len(parts) + 1)]
            found = [place for place in places if os.path.isfile(os.path.join(place, name))]
            if len(found) != 1:
                raise ValueError(
                    "%s is a path of Windows', and %d files beside the map could be meant"
                    % (shown(path), len(found))
                )
            if not self.folders:
                warnings.warn(
                    "%s: %s is read from %s" % (self.name, shown(folder), shown(found[0]))
                )
            self.folders[folder] = found[0]
        return os.path.join(self.folders[folder], name) + at + inside

    def _path(self, written):
        # type: (bytes) -> bytes
        path = written.strip().strip(b'"')
        if not paths.IS_WINDOWS:
            path = path.replace(b"\\", b"/")
        if path == written or _exists(written):
            return written
        return self._moved(path) if re.match(b"[A-Za-z]:/", path) and not paths.IS_WINDOWS else path

    def _columns(self, line):
        # type: (bytes) -> List[bytes]
        columns = [column for column in line.split(b"\t") if column.strip()]
        if len(columns) > 1:
            return columns
        found = re.match(b"\\s*(.*[^ ,;])[ ,;]+([^ ,;]+)$", line)
        if not found:
            raise ValueError("it needs a path and a label, and is %s" % shown(line))
        path, label = found.groups()
        key, _, rest = path.partition(b" ")
        if not key.isdigit() or not _exists(self._path(rest)):
            return [path, label]
        if _exists(self._path(path)):
            raise ValueError(
                "both %s and %s exist; put tabs between the columns" % (shown(path), shown(rest))
            )
        return [key, rest, label]

    def _entry(self, line):
        # type: (bytes) -> List[bytes]
        columns = self._columns(line)
        key = [columns.pop(0).strip()] if len(columns) > 2 else []
        if key and not key[0].isdigit():
            raise ValueError(
                "of three columns the first must be a number, and is %s" % shown(key[0])
            )
        label = re.match(LABEL, columns[1].strip())
        if not label or int(label.group(1)) >= self.label_count:
            raise ValueError(
                "the label %s is not a whole number below %d"
                % (shown(columns[1]), self.label_count)
            )
        return key + [self._path(columns[0]), label.group(1)]

    def _entries(self):
        # type: () -> Iterator[Tuple[int, List[bytes]]]
        for number, line in self.lines():
            try:
                yield number, self._entry(line)
            except ValueError as error:
                raise RuntimeError(self.at_line(number, error))

    def cleaned(self):
        # type: () -> Iterator[bytes]
        return (b"\t".join(entry) + b"\n" for _, entry in self._entries())

    def explain(self, message):
        # type: (str) -> Optional[str]
        if not re.search(ABOUT_A_MAP, message):
            return None
        try:
            for number, entry in self._entries():
                path = entry[-2]
                if not _exists(path):
                    cause = "there is no file %s, seen from " + os.getcwd().replace("%", "%%")
                    if os.path.isfile(path):
                        cause = "CNTK takes the @ in %s for the end of a zip file's name"
                    return self.at_line(number, cause % shown(path))
                if "Cannot open file '%s'" % paths.for_python(path) in message:
                    return self.at_line(number, "%s is no image that CNTK can read" % shown(path))
        except RuntimeError as error:
            return str(error)
        return None
