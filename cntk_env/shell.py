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
    return f'set "{name}={value}"' if host.WINDOWS else f"export {name}={shlex.quote(value)}"


def unset(*names: str) -> str:
    return (
        " & ".join(export(name, "") for name in names) if host.WINDOWS else quote("unset", *names)
    )
