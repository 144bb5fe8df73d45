"""Ties our objects to CNTK's DLLs, as the dynamic linker would on Linux.

Each function of CNTK's that an object defines is taken over, and each that one needs is called
through a slot. A function `instead_of_NAME` takes the place of every import of that name. The
result is assembly for the tables that install.cpp reads.
"""

import re
import struct
from dataclasses import dataclass, field
from os.path import commonprefix

import places
from binaries import CALL_SIZE, Dll

# The symbol of a function of CNTK's starts with its name, its class and its namespace. The name is
# a constructor's, a destructor's or that of [], or starts with a capital. Our accessors' do not.
ARGUMENTS = r"(?:[DMN]|Vhalf@@|V1@|\$0\??0)+@"  # of a template
OF_CNTK = re.compile(
    rf"(?P<whole>\?(?:\?[01A]|\?\$[A-Z]\w+@{ARGUMENTS}|(?P<method>[A-Z]\w+)@)"
    rf"(?P<owner>(?:\?\$\w+@{ARGUMENTS}|\w+@)?CNTK@(?:MSR@Microsoft@)?@))[QSUY]"
)
MAKING_OR_ENDING = ("??0", "??1")  # the compiler writes some of those by itself
INSTEAD = "instead_of_"
NO_OPERATION, START_OF_LONG_JUMP, SPARE_JUMP_SIZE = b"\x90", 0x0F, 14


@dataclass
class Changes:
    """What install.cpp is to do in one DLL."""

    dll: Dll
    addresses: dict[int, str] = field(default_factory=dict)  # by place, our function
    code: dict[int, bytes] = field(default_factory=dict)
    taken_over: dict[str, int] = field(default_factory=dict)
    called: dict[str, int] = field(default_factory=dict)
    spare_jumps: int = 0

    def redirect(self, calls: list[int], ours: str) -> None:
        """A call reaches only 2 GB. So it goes to a jump in the spare bytes after the code."""
        calls = [call for call in calls if call + 1 not in self.code]
        if not calls:
            return
        start, code = self.dll.section(b".text")
        end = start + len(code)
        jump = end + SPARE_JUMP_SIZE * self.spare_jumps
        self.spare_jumps += 1
        if (jump + SPARE_JUMP_SIZE - 1) >> 12 != (end - 1) >> 12:
            raise LookupError(f"the last page of {self.dll.name}'s code has no room for {ours}")
        self.code[jump], self.addresses[jump + 6] = b"\xff\x25\0\0\0\0", ours
        for call in calls:
            self.code[call + 1] = struct.pack("<i", jump - call - CALL_SIZE)

    def drop_jump(self, place: int) -> None:
        start, code = self.dll.section(b".text")
        is_long = code[place - start] == START_OF_LONG_JUMP
        self.code[place] = NO_OPERATION * (6 if is_long else 2)


class Linker:
    def __init__(self, dlls: list[Dll], build: str) -> None:
        self.changes = {dll.name: Changes(dll) for dll in dlls}
        self.build = places.BUILDS.index(build)
        for jump in places.NEEDLESS_REFUSALS:
            self.changes[places.CORE].drop_jump(jump[self.build])

    def _listed(self, symbol: str) -> tuple[Changes, str, int] | None:
        for dll, functions in places.FUNCTIONS.items():
            for name, each in functions.items():
                if symbol.startswith(name):
                    return self.changes[dll], name, each[self.build]
        return None

    def _exported(self, symbol: re.Match[str]) -> tuple[Changes, str]:
        """The types have other names in ours. Of overloads, it takes the longest in agreement."""
        agreement = sorted(
            (len(commonprefix([name, symbol.string])), dll, name)  # noqa: RUF071  (no paths)
            for dll in (places.CORE, places.MATH)
            for name in self.changes[dll].dll.exports
            if name.startswith(symbol["whole"])
        )
        lengths = [length for length, _, _ in agreement]
        if not lengths or lengths.count(lengths[-1]) > 1:
            raise LookupError(f"CNTK exports no one {symbol.string}; add it to places.py")
        _, dll, name = agreement[-1]
        return self.changes[dll], name

    def _take_method(self, symbol: re.Match[str]) -> None:
        """It is also taken over for each class that inherits it."""
        offset, owner = 8 * places.METHODS[symbol["method"]], symbol["owner"]
        for changes in self.changes.values():
            dll = changes.dll
            heirs = {table: names[0] for table, names in dll.classes.items() if owner in names}
            for own_table in (table for table, name in heirs.items() if name == owner):
                original = changes.taken_over[symbol.string] = dll.place_in_slot(own_table + offset)
                for table in heirs:
                    if dll.place_in_slot(table + offset) == original:
                        changes.addresses[table + offset] = symbol.string
                return
        raise LookupError(f"CNTK has no table of methods for {symbol.string}")

    def _take_export(self, symbol: re.Match[str]) -> None:
        changes, name = self._exported(symbol)
        original = changes.taken_over[symbol.string] = changes.dll.exports[name]
        calls = changes.dll.calls[original]
        if calls and list(changes.dll.exports.values()).count(original) > 1:
            raise LookupError(f"{name} shares its code with another function, and so its calls too")
        changes.redirect(calls, symbol.string)
        self.replace_import(name, symbol.string)

    def replace_import(self, name: str, ours: str) -> None:
        for changes in self.changes.values():
            if name in changes.dll.import_slots:
                changes.addresses[changes.dll.import_slots[name]] = ours

    def take_over(self, symbol: re.Match[str]) -> None:
        if listed := self._listed(symbol.string):
            changes, name, original = listed
            changes.taken_over[symbol.string] = original
            only = places.ONLY_CALL.get(name)
            calls = [only[self.build]] if only else changes.dll.calls[original]
            changes.redirect(calls, symbol.string)
        elif symbol["method"] in places.METHODS:
            self._take_method(symbol)
        else:
            self._take_export(symbol)

    def call(self, symbol: re.Match[str]) -> None:
        if listed := self._listed(symbol.string):
            changes, _, place = listed
        else:
            changes, name = self._exported(symbol)
            place = changes.dll.exports[name]
        changes.called[symbol.string] = place


def _tables(number: int, changes: Changes) -> list[str]:
    """The addresses come first, so that each spare jump is whole before a call leads to it."""
    lines = [f'name{number}: .asciz "{changes.dll.name}"']
    for place, code in changes.code.items():
        lines.append(f"code{number}_{place}: .byte {', '.join(map(str, code))}")
    lines += [".balign 8", f"changes{number}:"]
    lines += [f'.quad "{ours}", 0, {place}' for place, ours in changes.addresses.items()]
    lines += [f".quad code{number}_{at}, {len(code)}, {at}" for at, code in changes.code.items()]
    lines += [".quad 0", f"taken{number}:"]
    lines += [f'.quad "{ours}", {place}' for ours, place in changes.taken_over.items()]
    lines += [".quad 0", f"called{number}:"]
    lines += [f'.quad "slot{name}", {place}' for name, place in changes.called.items()]
    lines.append(".quad 0")
    for name in changes.called:
        lines += [f'"slot{name}": .quad 0', ".text", f'.globl "{name}"']
        lines += [f'"{name}": jmp *"slot{name}"(%rip)', ".data"]
    return lines


def assembly(dlls: list[Dll], build: str, takeovers: set[str], needed: set[str]) -> str:
    """It takes the symbols that the takeovers define, and those that no object does."""
    linker = Linker(dlls, build)
    for name in sorted(takeovers):
        if name.startswith(INSTEAD):
            linker.replace_import(name.removeprefix(INSTEAD), name)
        elif (symbol := OF_CNTK.match(name)) and not name.startswith(MAKING_OR_ENDING):
            linker.take_over(symbol)
    for symbol in filter(None, map(OF_CNTK.match, sorted(needed))):
        linker.call(symbol)
    lines, rows = [".data"], []
    for n, changes in enumerate(linker.changes.values()):
        lines += _tables(n, changes)
        rows.append(f".quad name{n}, changes{n}, taken{n}, called{n}, {changes.dll.stamp}, 0")
    return "\n".join([*lines, ".globl libraries_of_cntk", "libraries_of_cntk:", *rows, ".quad 0\n"])
