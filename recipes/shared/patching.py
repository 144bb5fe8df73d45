"""Applies a unified diff, since Windows has no `patch`. A hunk may have moved, but not changed."""

import re
from pathlib import Path

FILE = re.compile(r"(?m)^--- a/.*\n\+\+\+ b/(\S+).*\n")
HUNK = re.compile(r"(?m)^@@ -(\d+).*\n")


def _pairs(parts: list[str]) -> list[tuple[str, str]]:
    """Pairs each heading that a split has found with the text after it."""
    return list(zip(parts[1::2], parts[2::2], strict=True))


def apply(patch: Path, folder: Path) -> None:
    for name, hunks in _pairs(FILE.split(patch.read_text("utf-8"))):
        lines = (folder / name).read_text("utf-8").split("\n")  # with any kind of line end
        for number, hunk in reversed(_pairs(HUNK.split(hunks))):
            rows = hunk.removesuffix("\n").split("\n")
            old = [row[1:] for row in rows if not row.startswith("+")]
            new = [row[1:] for row in rows if not row.startswith("-")]
            starts = [at for at in range(len(lines)) if lines[at : at + len(old)] == old]
            if not starts:
                raise ValueError(f"{name} lacks the lines that {patch.name} has at {number}")
            _, start = min((abs(at + 1 - int(number)), at) for at in starts)
            lines[start : start + len(old)] = new
        (folder / name).write_text("\n".join(lines), "utf-8", newline="\n")
