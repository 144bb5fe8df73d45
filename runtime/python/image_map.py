"""The image reader's list. CNTK takes only lines of [NUMBER <tab>] PATH <tab> LABEL.

A line that CNTK can read stays as it is. In a path, `...` stands for the map's own folder, and what
follows an @ is a name inside a zip file.
"""

import codecs
import os
import re
import warnings

from . import paths
from .text_files import MISREAD, InputFile, shown, without_marks

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional, Tuple

LEADING_NUMBER = b"\\s*\\+?(\\d+)"  # all that CNTK reads of a key or a label
LABEL = b"\\+?(\\d+)(\\.0*(e\\+0+)?)?(\\s+[^\\d\\s].*)?$"
ABOUT_A_MAP = "Cannot open file|zip library|class id|label value|map file|numeric sequence id"


def _exists(path):
    # type: (bytes) -> bool
    return b"\0" not in path and os.path.isfile(path.partition(b"@")[0])


class ImageMap(InputFile):
    def __init__(self, name, label_count):
        # type: (Any, int) -> None
        super(ImageMap, self).__init__(name)
        self.label_count = label_count
        self.folder = os.path.dirname(paths.as_bytes(self.name)) or b"."
        self.places = {}  # type: Dict[bytes, bytes]
        self.written_as = {}  # type: Dict[bytes, bytes]
        self.has_warned = False

    def needs_cleaning(self):
        # type: () -> bool
        if self.has_foreign_lines():
            return True
        # CNTK cannot tell the map's folder from such a name, or from the one that it gets for it.
        lacks_folder = not os.path.dirname(self.name) or re.search(MISREAD, self.for_cntk)
        if lacks_folder and any(b"..." in block for block in self.blocks()):
            return True
        for block in () if self.is_plain("map") else self.blocks():
            if b'"' in block or (b"\\" in block and not paths.IS_WINDOWS):
                return True
            if codecs.BOM_UTF8[:1] in block and codecs.BOM_UTF8 in block:
                return True
            # Without its digits, a clean line ends with the tab before its label.
            rest = block.translate(None, b"0123456789\r") + b"\n" * (not block.endswith(b"\n"))
            if rest.count(b"\t\n") != rest.count(b"\n") or b" \t" in rest or b"\n " in b"\n" + rest:
                return True
        return False

    def _expanded(self, path):
        # type: (bytes) -> bytes
        return self.folder + path[3:] if path.startswith(b"...") else path

    def _place_of(self, folder, name):
        # type: (bytes, bytes) -> Optional[bytes]
        """Looks for the end of C:/a/b beside the map. Each folder is looked for once."""
        if folder not in self.places:
            parts = folder.split(b"/")
            places = [os.path.join(self.folder, *parts[n:]) for n in range(1, len(parts) + 1)]
            found = [place for place in places if os.path.isfile(os.path.join(place, name))]
            if not found:
                return None
            if len(found) > 1:
                raise ValueError(
                    "%s is a path of Windows', and %d files beside the map could be meant"
                    % (shown(folder + b"/" + name), len(found))
                )
            if not self.places:
                warnings.warn(
                    "%s: %s is read from %s" % (self.name, shown(folder), shown(found[0]))
                )
            self.places[folder] = found[0]
        return self.places[folder]

    def _moved(self, path):
        # type: (bytes) -> bytes
        file, at, inside = path.partition(b"@")
        folder, _, name = file.rpartition(b"/")
        place = self._place_of(folder, name)
        if place is None:  # CNTK will miss it, if it is ever asked for that image
            return path
        moved = os.path.join(place, name)
        other = self.written_as.setdefault(moved, file)
        if other.lower() != file.lower():
            raise ValueError(
                "both %s and %s would be read from %s" % (shown(other), shown(file), shown(moved))
            )
        return moved + at + inside

    def _path(self, written):
        # type: (bytes) -> bytes
        path = written.strip().strip(b'"')
        if not paths.IS_WINDOWS:
            path = path.replace(b"\\", b"/")
        is_foreign = re.match(b"[A-Za-z]:/", path) and not paths.IS_WINDOWS
        if (path == written and not is_foreign) or _exists(self._expanded(written)):
            return self._expanded(written)
        return self._moved(path) if is_foreign else self._expanded(path)

    def _as_cntk_reads(self, line):
        # type: (bytes) -> Optional[List[bytes]]
        """Gives the key if there is one, the path and the label. None if CNTK would stop."""
        columns = line.split(b"\t")
        columns = columns[:2] if columns[2:] == [b""] else columns[:3]
        if len(columns) < 2 or not columns[-2]:
            return None
        label = re.match(LEADING_NUMBER, columns[-1])
        has_bad_key = len(columns) == 3 and not re.match(LEADING_NUMBER, columns[0])
        if has_bad_key or not label or int(label.group(1)) >= self.label_count:
            return None
        if re.match(b"[.,]\\d*[1-9]|\\.?\\d*[eE]\\+?0*[1-9]", columns[-1][label.end() :]):
            self._warn_once(
                "the label %s is read as %s" % (shown(columns[-1]), int(label.group(1)))
            )
        return columns[:-2] + [self._path(columns[-2]), label.group(1)]

    def _warn_once(self, text):
        # type: (str) -> None
        if not self.has_warned:
            self.has_warned = True
            warnings.warn("%s: %s" % (self.name, text))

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
        line = without_marks(line)
        as_read = self._as_cntk_reads(line)
        if as_read:
            return as_read
        columns = self._columns(line.rstrip())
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
        for count, (number, entry) in enumerate(self._entries(), 1):
            if number > count and len(entry) == 2:
                self.renumbered_from = self.renumbered_from or count
            yield b"\t".join(entry) + b"\n"

    def explain(self, message):
        # type: (str) -> Optional[str]
        if not re.search(ABOUT_A_MAP, message):
            return None
        try:
            for number, entry in self._entries():
                path = entry[-2]
                if not _exists(path):
                    cause = "there is no file %s, seen from " + os.getcwd().replace("%", "%%")
                    if re.match(b"[A-Za-z]:/", path):
                        cause = "%s is a path of Windows', and 0 files beside the map fit it"
                    if b"\0" not in path and os.path.isfile(path):
                        cause = "CNTK takes the @ in %s for the end of a zip file's name"
                    return self.at_line(number, cause % shown(path))
                if "Cannot open file '%s'" % paths.for_python(path) in message:
                    return self.at_line(number, "%s is no image that CNTK can read" % shown(path))
        except RuntimeError as error:
            return str(error)
        return None
