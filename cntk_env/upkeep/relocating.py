"""Installers write their folder into some files. This puts the real environment's in its place."""

import os
import re
import shlex
from pathlib import Path

LONGEST_FIRST_LINE = 127  # that Linux before 5.1 reads of a script


def _first_line(program: bytes) -> bytes:
    """As conda and pip do, it goes through the shell where Linux would misread the path."""
    if len(program) + 2 <= LONGEST_FIRST_LINE and not re.search(rb"\s", program):
        return b"#!" + program
    quoted = os.fsencode(shlex.quote(os.fsdecode(program)))
    return b"#!/bin/sh\n'''exec' " + quoted + b' "$0" "$@"\n' + b"' '''"


def relocated(content: bytes, old: Path, new: Path) -> bytes:
    """The new path must not be the longer one, since a binary's strings cannot grow."""
    # On Windows, conda writes either kind of slash.
    for before, after in {str(old): str(new), old.as_posix(): new.as_posix()}.items():
        content = _replaced(content, os.fsencode(before), os.fsencode(after))
    return content


def _replaced(content: bytes, before: bytes, after: bytes) -> bytes:
    if before not in content:
        return content
    if b"\0" in content:
        string = re.escape(before) + rb"[^\0]*"
        return re.sub(
            string, lambda x: x[0].replace(before, after).ljust(len(x[0]), b"\0"), content
        )
    python = re.escape(before) + rb"(/bin/python[\d.]*)"
    through_shell = rb"""/bin/sh\n'''exec' ["']?%s["']? "\$0" "\$@"(?: #|\n' )'''""" % python
    start = re.match(rb"#!(?:%s|%s)(?=\n)" % (python, through_shell), content)
    if not start:
        return content.replace(before, after)
    return _first_line(after + (start[1] or start[2])) + content[start.end() :].replace(
        before, after
    )
