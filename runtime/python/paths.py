"""File names, as Python and as CNTK's C++ need them. native/helpers/locale.c is the other half."""

import os
import sys

MYPY = False
if MYPY:
    from typing import Any

IS_WINDOWS, IS_PYTHON_2 = os.name == "nt", sys.version_info[0] == 2
TEXT = type(b"".decode())
KEEP_BYTES = "strict" if IS_PYTHON_2 else "surrogateescape"


def is_name(value):
    # type: (Any) -> bool
    return isinstance(value, (bytes, TEXT)) or hasattr(value, "__fspath__")


def as_bytes(name):
    # type: (Any) -> Any
    try:
        return (
            name
            if isinstance(name, bytes)
            else name.encode(sys.getfilesystemencoding(), KEEP_BYTES)
        )
    except UnicodeEncodeError:  # the C locale, as under cron
        return name.encode("utf-8", KEEP_BYTES)


def to_bytes(name):
    # type: (Any) -> Any
    """Gives a name as it is stored in a file. from_bytes is the way back."""
    return name.encode("utf-8") if IS_WINDOWS and isinstance(name, TEXT) else as_bytes(name)


def from_bytes(stored):
    # type: (bytes) -> Any
    return stored.decode("utf-8") if IS_WINDOWS else for_python(stored)


def for_python(name):
    # type: (Any) -> Any
    """Gives a string that open() takes in this locale."""
    name = name.__fspath__() if hasattr(name, "__fspath__") else name
    if (b"\0" if isinstance(name, bytes) else "\0") in name:
        raise ValueError("the file name %r has a null character" % name)
    if IS_WINDOWS:
        return name
    return as_bytes(name) if IS_PYTHON_2 else os.fsdecode(as_bytes(name))


def for_cntk(name):
    # type: (Any) -> Any
    """Gives a string whose UTF-8 is the file's name."""
    if not is_name(name):
        return name
    name = for_python(name)
    if IS_WINDOWS:
        return name
    encoded = as_bytes(name)
    text = encoded.decode("utf-8", KEEP_BYTES)
    # CNTK makes room for two bytes a character, and cuts off the rest. These lead to the same file.
    padding = max(0, len(encoded) - 2 * len(text))
    return ("/" if text.startswith("/") else "./") * padding + text
