"""Finds a program's DLLs as Windows would, delayed imports too, by reading them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pefile

IMPORTS, DELAYED_IMPORTS = 1, 13  # entries of the data directory
API_SET = re.compile(r"(api|ext)-ms-")  # names that the loader resolves without a file


@dataclass(frozen=True)
class Dll:
    path: Path
    needed: tuple[str, ...]  # in lower case


def read(path: Path) -> Dll | None:
    """Returns None unless it is an x86-64 DLL: Windows passes over the others."""
    try:
        with pefile.PE(path, fast_load=True) as binary:
            if binary.FILE_HEADER.Machine != pefile.MACHINE_TYPE["IMAGE_FILE_MACHINE_AMD64"]:
                return None
            binary.parse_data_directories([IMPORTS, DELAYED_IMPORTS], import_dllnames_only=True)
            entries = getattr(binary, "DIRECTORY_ENTRY_IMPORT", [])
            entries += getattr(binary, "DIRECTORY_ENTRY_DELAY_IMPORT", [])
    except (OSError, pefile.PEFormatError):
        return None
    names = (entry.dll.decode().lower() for entry in entries)
    return Dll(path, tuple(name for name in names if not API_SET.match(name)))


class Loader:
    """One process: the program's folder, then Windows' own, then PATH."""

    def __init__(self, program: Path, windows: Path, path: Sequence[Path]) -> None:
        self._system = [windows / "System32", windows]
        self._folders = [program.parent, *self._system, *path]
        self._seen: set[str] = set()
        self.found: dict[str, Dll] = {}  # each after those that it needs
        self.missing: dict[str, list[str]] = defaultdict(list)  # with the names of those in need

    def _find(self, name: str) -> Dll | None:
        for folder in self._folders:
            if os.path.isfile(folder / name):
                if self.is_system(folder / name):
                    return Dll(folder / name, ())  # what Windows' own files need is its business
                if dll := read((folder / name).resolve()):
                    return dll
        return None

    def open(self, paths: Iterable[Path]) -> None:
        for dll in filter(None, map(read, paths)):
            self._load(dll.path.name.lower(), dll)

    def _load(self, name: str, dll: Dll) -> None:
        if name in self._seen:
            return
        self._seen.add(name)
        for needed in dll.needed:
            if needed in self._seen:
                continue
            if found := self._find(needed):
                self._load(needed, found)
            else:
                self.missing[needed].append(dll.path.name)
        self.found[name] = dll

    def is_system(self, path: Path) -> bool:
        return path.parent in self._system

    def users(self, name: str) -> list[str]:
        return [dll.path.name for dll in self.found.values() if name in dll.needed]
