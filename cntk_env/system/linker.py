"""Finds a program's libraries as glibc's dynamic linker would, by reading them and loading none.

Unlike the linker, it goes on after the first one that is missing.
"""

import os
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from cntk_env.system import process

DEFAULT_FOLDERS = ("/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64")


@dataclass(frozen=True)
class Library:
    path: Path
    soname: str | None
    needed: tuple[str, ...]
    rpath: tuple[Path, ...]
    runpath: tuple[Path, ...]
    executable_stack: bool


def read(path: Path) -> Library | None:
    """Returns None unless it is an x86-64 ELF file."""
    try:
        with path.open("rb") as stream:
            elf: Any = ELFFile(stream)
            if elf["e_machine"] != "EM_X86_64":
                return None
            tags = [tag for part in elf.iter_segments("PT_DYNAMIC") for tag in part.iter_tags()]
            stack = [part["p_flags"] for part in elf.iter_segments("PT_GNU_STACK")]
    except (OSError, ELFError):
        return None

    def values(name: str) -> list[str]:
        return [getattr(tag, name) for tag in tags if hasattr(tag, name)]

    def folders(name: str) -> tuple[Path, ...]:
        entries = (entry for value in values(name) for entry in value.split(":"))
        origin = str(path.parent)
        return tuple(Path(re.sub(r"\$\{?ORIGIN\}?", lambda _: origin, e)) for e in entries)

    soname, runpath = next(iter(values("soname")), None), folders("runpath")
    rpath = () if runpath else folders("rpath")
    executable_stack = not stack or bool(stack[0] & P_FLAGS.PF_X)
    return Library(path, soname, tuple(values("needed")), rpath, runpath, executable_stack)


class Linker:
    """One process: what it has loaded once serves whoever names it later."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        entries = variables.get("LD_LIBRARY_PATH", "")
        self._library_path = [Path(entry) for entry in entries.split(":")] if entries else []
        self._inherited: tuple[Path, ...] = ()
        self.loaded: dict[str, Library] = {}
        self.missing: dict[str, list[str]] = defaultdict(list)  # with the names of those in need

    @cached_property
    def _system(self) -> dict[str, Path]:
        listing = process.probe(["/sbin/ldconfig", "-p"], 10).stdout
        entries = re.findall(r"(\S+) \(.*x86-64.*\) => (.+)", listing)
        return {name: Path(path) for name, path in reversed(entries)}

    def _find(self, name: str, user: Library, rpath: tuple[Path, ...]) -> Library | None:
        folders = [*(() if user.runpath else rpath), *self._library_path, *user.runpath]
        candidates = [folder / name for folder in folders]
        candidates.append(self._system.get(name, Path("/lib", name)))
        candidates += [Path(folder, name) for folder in DEFAULT_FOLDERS]
        found = (read(Path(os.path.realpath(path.parent), path.name)) for path in candidates)
        return next(filter(None, found), None)

    def start(self, program: Path) -> None:
        if executable := read(program.resolve()):
            self._inherited = executable.rpath
            self._load(executable)

    def open(self, paths: Iterable[Path]) -> None:
        for library in filter(None, map(read, paths)):
            self.loaded.setdefault(library.path.name, library)
            self._load(library)

    def _load(self, root: Library) -> None:
        queue = deque([(root, self._inherited)])
        while queue:
            user, inherited = queue.popleft()
            rpath = user.rpath + inherited
            for name in user.needed:
                if name in self.loaded or any(name == x.soname for x in self.loaded.values()):
                    continue
                if library := self._find(name, user, rpath):
                    self.loaded[name] = library
                    queue.append((library, rpath))
                elif user.path.name not in self.missing[name]:
                    self.missing[name].append(user.path.name)
