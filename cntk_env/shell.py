"""Commands for the user to paste: into a POSIX shell, or on Windows into cmd."""

import re
import shlex
from pathlib import Path

from cntk_env import host


def _for_cmd(word: str) -> str:
    if re.fullmatch(r"[\w.:\\/@+-]+", word):
        return word
    # Quotes protect all but %, which only a caret outside them does.
    parts = (re.sub(r'(\\*)("|$)', r"\1\1\2\2", part) for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)


def quote(*command: str | Path) -> str:
    words = map(str, command)
    return " ".join(map(_for_cmd, words)) if host.WINDOWS else shlex.join(words)


def export(name: str, value: str) -> str:
    if not host.WINDOWS:
        return f"export {name}={shlex.quote(value)}"
    assignment = f'"{name}={value}"'
    if re.search('["%]', value):  # set takes no doubled quote, so carets must protect it all
        assignment = re.sub('["%^&|<>()]', r"^\g<0>", assignment)
    return f"set {assignment}"


def unset(*names: str) -> str:
    return (
        " & ".join(export(name, "") for name in names) if host.WINDOWS else quote("unset", *names)
    )
