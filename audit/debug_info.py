"""What the extension's DWARF says: each struct's layout, and where pointers to it are held."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from elftools.dwarf.dwarf_expr import DWARFExprParser
from elftools.dwarf.locationlists import LocationExpr, LocationParser
from elftools.elf.elffile import ELFFile

REGISTERS = [
    "rax",
    "rdx",
    "rcx",
    "rbx",
    "rsi",
    "rdi",
    "rbp",
    "rsp",
    *(f"r{n}" for n in range(8, 16)),
]
# The structs of Python, of numpy, and of SWIG where they start with a Python object.
FOREIGN = re.compile(r"_object|_typeobject|(_|tag)?Py\w+|SwigPy(Object|Packed)|swig_varlinkobject")
STRUCTS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
POINTERS = ("DW_TAG_pointer_type", "DW_TAG_reference_type", "DW_TAG_rvalue_reference_type")
SCOPES = ("DW_TAG_subprogram", "DW_TAG_inlined_subroutine", "DW_TAG_lexical_block")

Die = Any  # one entry of the DWARF
Place = str | int  # a register, or an offset from the function's frame address


@dataclass(frozen=True)
class Holder:
    """From start to end, the place holds a pointer to that type."""

    start: int
    end: int
    place: Place
    target: Die


def _follow(die: Die, attribute: str) -> Die:
    """Inlined code keeps its names and types in the entry of the original."""
    for link in ("DW_AT_abstract_origin", "DW_AT_specification"):
        if attribute not in die.attributes and link in die.attributes:
            return _follow(die.get_DIE_from_attribute(link), attribute)
    return die


def _text(die: Die, attribute: str = "DW_AT_name") -> str:
    found = _follow(die, attribute).attributes.get(attribute)
    return found.value.decode() if found else ""


class DebugInfo:
    def __init__(self, path: Path) -> None:
        self.elf = ELFFile(path.open("rb"))
        self.dwarf = self.elf.get_dwarf_info()
        (self.unit,) = self.dwarf.iter_CUs()
        self._locations = LocationParser(self.dwarf.location_lists())
        self._expressions = DWARFExprParser(self.unit.structs)
        self._ranges = self.dwarf.range_lists()
        self.names: dict[Die, str] = {}  # of the structs; most have theirs from a typedef
        self.holders: list[Holder] = []
        self.globals: dict[int, Die] = {}  # by address, the type that is pointed to
        self.results: dict[str, Die] = {}  # the same, by the function that returns the pointer
        self.scopes: list[tuple[int, int, str]] = []  # each inlined function after its caller
        for die in self.unit.iter_DIEs():
            if die.tag in STRUCTS and _text(die) and "DW_AT_byte_size" in die.attributes:
                self.names[die] = _text(die)
            if (
                die.tag == "DW_TAG_typedef"
                and (named := self.type_of(die))
                and named.tag in STRUCTS
            ):
                self.names.setdefault(named, _text(named) or _text(die))
        self._visit(self.unit.get_top_DIE(), [])

    @staticmethod
    @cache
    def type_of(die: Die) -> Die:
        """Looks through typedefs and qualifiers. Returns None for void."""
        owner = _follow(die, "DW_AT_type")
        if "DW_AT_type" not in owner.attributes:
            return None
        found = owner.get_DIE_from_attribute("DW_AT_type")
        is_alias = re.search("typedef|const|volatile|restrict", found.tag)
        return DebugInfo.type_of(found) if is_alias else found

    def is_foreign(self, kind: Die) -> bool:
        return bool(FOREIGN.fullmatch(self.names.get(kind, "")))

    @cache  # noqa: B019
    def struct(self, name: str) -> Die:
        return next(kind for kind, found in self.names.items() if found == name)

    def size(self, kind: Die) -> int:
        if kind.tag != "DW_TAG_array_type":
            return int(getattr(kind.attributes.get("DW_AT_byte_size"), "value", 0))
        bounds = [row.attributes.get("DW_AT_upper_bound") for row in kind.iter_children()]
        count = bounds[0].value + 1 if bounds[0] and isinstance(bounds[0].value, int) else 1
        return int(count * self.size(self.type_of(kind)))

    def fields(self, kind: Die, start: int = 0, path: str = "") -> Iterator[tuple[int, str, Die]]:
        """Lists the offset, name and type of each field, with nested ones laid flat."""
        if kind.tag in STRUCTS:
            for member in kind.iter_children():
                if offset := member.attributes.get("DW_AT_data_member_location"):
                    name = f"{path}.{_text(member)}".lstrip(".")
                    if isinstance(offset.value, int):
                        yield from self.fields(self.type_of(member), start + offset.value, name)
        elif kind.tag == "DW_TAG_array_type" and self.type_of(kind).tag in POINTERS:
            yield from ((start + n, path, self.type_of(kind)) for n in range(0, self.size(kind), 8))
        else:
            yield start, path, kind

    @cache  # noqa: B019 - there is one instance
    def pointers_in(self, kind: Die, depth: int = 2) -> dict[int, Die]:
        """Finds the pointers in a value of this type that lead to a foreign struct."""
        found = {}
        for offset, _, field in self.fields(kind) if kind and depth else ():
            target = field.tag in POINTERS and self.type_of(field)
            if target and (self.is_foreign(target) or self.pointers_in(target, depth - 1)):
                found[offset] = target
        return found

    def _extent(self, die: Die) -> list[tuple[int, int]]:
        attributes = die.attributes
        if "DW_AT_ranges" in attributes:
            listed = self._ranges.get_range_list_at_offset(attributes["DW_AT_ranges"].value)
            return [(entry.begin_offset, entry.end_offset) for entry in listed]
        if "DW_AT_high_pc" in attributes:
            start = attributes["DW_AT_low_pc"].value
            return [(start, start + attributes["DW_AT_high_pc"].value)]
        return []

    def _visit(self, scope: Die, extent: list[tuple[int, int]]) -> None:
        for die in scope.iter_children():
            if die.tag in ("DW_TAG_variable", "DW_TAG_formal_parameter"):
                if "DW_AT_location" in die.attributes and self.pointers_in(self.type_of(die)):
                    self._add_variable(die, extent)
            elif die.tag in (*SCOPES, *STRUCTS, "DW_TAG_namespace"):
                own = self._extent(die)
                if die.tag in SCOPES[:2]:
                    self.scopes += [(start, end, _text(die)) for start, end in own]
                    kind = self.type_of(die)
                    if kind and kind.tag in POINTERS and self.pointers_in(kind):
                        symbol = _text(die, "DW_AT_linkage_name") or _text(die)
                        self.results[symbol] = self.type_of(kind)
                self._visit(die, own)

    def _add_variable(self, die: Die, extent: list[tuple[int, int]]) -> None:
        location = self._locations.parse_from_attribute(die.attributes["DW_AT_location"], 4, die)
        if isinstance(location, LocationExpr):
            spans = [(start, end, location.loc_expr) for start, end in extent or [(0, 0)]]
        else:
            spans = [(entry.begin_offset, entry.end_offset, entry.loc_expr) for entry in location]
        pointers = self.pointers_in(self.type_of(die))
        for start, end, expression in spans:
            first, *rest = self._expressions.parse_expr(expression) or [None]
            for offset, target in pointers.items() if first and not rest else ():
                if first.op_name == "DW_OP_addr":
                    self.globals[first.args[0] + offset] = target
                elif first.op_name == "DW_OP_fbreg":
                    self.holders.append(Holder(start, end, first.args[0] + offset, target))
                elif found := re.fullmatch(r"DW_OP_reg(\d|1[0-5])", first.op_name):
                    # For an unused argument, GCC names its register for the whole function.
                    end = start + 1 if isinstance(location, LocationExpr) else end
                    self.holders.append(Holder(start, end, REGISTERS[int(found[1])], target))
