"""find_accesses.py WHEEL [--check]: finds where the extension touches Python's and numpy's structs.

It writes what it finds into the recipe: the fields, which each build then compares with its own
headers, and the repairs of the accesses to tuples. With --check it fails if either is out of date.
"""

import re
import sys
import tempfile
import textwrap
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from casts import Casts
from debug_info import DebugInfo
from flow import NUMPY_TABLE, Access, Flow

RECIPE = Path(__file__).parent.parent / "runtime/extension"
sys.path.append(str(RECIPE))

import repair  # noqa: E402

EXTENSION = "_cntk_py.cpython-36m-x86_64-linux-gnu.so"
LAST_WRITTEN_LINE = "audit/find_accesses.py writes the rest of this file.\n"
PUBLIC_NAMES = {"_object": "PyObject", "_typeobject": "PyTypeObject"}
PUBLIC_NAMES |= {"_PyArray_Descr": "PyArray_Descr", "tagPyArrayObject": "PyArrayObject_fields"}
PUBLIC_NAMES["tagPyArrayObject_fields"] = "PyArrayObject_fields"
# The extension fills these in, and Python reads them.
HANDED_OVER = ("_typeobject", "PyNumberMethods", "PyMethodDef", "PyModuleDef")
# Python reads its successor only with a flag that SWIG does not set.
RENAMED = {"tp_print": "tp_vectorcall_offset"}
SLOTS = {0: "GetNDArrayCVersion", 2: "Type", 93: "New", 158: "MultiplyList"}
SLOTS |= {210: "GetEndianness", 211: "GetNDArrayCFeatureVersion"}
TUPLE_ITEMS = 0x18


def is_item(access: Access) -> bool:
    return access.struct == "PyTupleObject" and (access.is_indexed or access.offset >= TUPLE_ITEMS)


def field_at(info: DebugInfo, struct: str, offset: int) -> tuple[int, str, int]:
    """Returns the offset, name and size of the field that holds this byte."""
    for start, name, kind in info.fields(info.struct(struct)):
        if start <= offset < start + info.size(kind):
            return start, name, info.size(kind)
    sys.exit(f"{struct} has no field at {offset:#x}: casts.py lacks a rule")


def require_exact_fit(info: DebugInfo, access: Access) -> None:
    """This is what tells an array's four-byte nd from a tuple's first item, at the same offset."""
    instruction = access.instruction
    registers = [operand for operand in instruction.operands if operand.startswith("%")]
    if instruction.operation == "mov" and registers:
        width = 4 if re.fullmatch(r"%(e\w\w|r\d+d)", registers[0]) else 8
        size = 8 if is_item(access) else field_at(info, access.struct, access.offset)[2]
        if width != size and access.offset >= 16:
            sys.exit(f"{instruction.address:x} does not fit a field of {access.struct}")


def fields_header(info: DebugInfo, accesses: list[Access]) -> Iterator[str]:
    counts: Counter[str] = Counter()

    def line(struct: str, offset: int) -> str:
        start, name, size = field_at(info, struct, offset)
        shift = " + TUPLE_SHIFT" if name == "ob_item" else ""
        name = RENAMED.get(name, name) + ("[0]" if shift else "")
        # Every object starts as a PyObject does, whose fields are listed on their own.
        if start < 16 and re.match(r"(\w+_base\.)+ob_(refcnt|type)", name):
            return line("_object", offset)
        name = name.replace("ob_refcnt", "REFERENCE_COUNT")
        return f"FIELD({PUBLIC_NAMES.get(struct, struct)}, {name}, {start:#x}{shift}, {size})"

    for struct in HANDED_OVER:
        counts.update({line(struct, start): 0 for start, _, _ in info.fields(info.struct(struct))})
    for access in sorted(accesses, key=lambda access: (access.struct, access.offset)):
        if access.struct == NUMPY_TABLE:
            counts[f"SLOT(PyArray_{SLOTS[access.offset // 8]}, {access.offset // 8})"] += 1
        elif not access.struct.lower().startswith("swig"):  # those are the extension's own
            require_exact_fit(info, access)
            counts[line(access.struct, TUPLE_ITEMS if is_item(access) else access.offset)] += 1
    yield "/* Written by audit/find_accesses.py: each field that the repaired extension reads,"
    yield "   writes or fills in for Python, with the number of instructions that access it. */"
    yield from (f"{text} /* {count} */" if count else text for text, count in counts.items())


def tuple_rows(accesses: list[Access]) -> Iterator[str]:
    sites = defaultdict(set)
    for instruction in (access.instruction for access in accesses if is_item(access)):
        # Each is a mov that ends in a displacement of one byte.
        distance = instruction.code[-1]
        if f"{distance:#x}(" not in "".join(instruction.operands) or distance + 8 > 127:
            sys.exit(f"{instruction.address:x} needs a row of its own in {repair.TABLE.name}")
        text = f"{instruction.operation} {','.join(instruction.operands)}"
        new = instruction.code[:-1] + bytes([distance + 8])
        sites[f"{instruction.code.hex()} {new.hex()}", text].add(instruction.address)
    for (change, text), addresses in sorted(sites.items()):
        listed = " ".join(f"{address:x}" for address in sorted(addresses))
        first, *others = textwrap.wrap(listed, 48)
        yield from (f"{change} {first}  # {text}", *(f"{change} {more}" for more in others))


def audit(extension: Path) -> dict[Path, str]:
    info = DebugInfo(extension)
    flow = Flow(extension, info, Casts(info))
    found = flow.accesses()
    # Only a type's flags are tested at this offset, so these show whether any pointer was lost.
    tests = {i.address for _, code in flow.functions for i in code if "0xab(" in str(i.operands)}
    if missed := tests - {access.instruction.address for access in found}:
        sys.exit(f"no pointer was followed to {', '.join(f'{at:x}' for at in sorted(missed))}")

    by_hand = repair.TABLE.read_text("utf-8").partition(LAST_WRITTEN_LINE)[0] + LAST_WRITTEN_LINE
    rows = repair.rows(by_hand, (3, 14))
    rewritten = {site + number for site, old, _ in rows for number in range(len(old))}
    left = [access for access in found if access.instruction.address not in rewritten]
    print(f"{len(found)} accesses; {len(found) - len(left)} are in code that is rewritten by hand")
    print(f"{sum(map(is_item, left))} of the others are to a tuple's items")
    return {
        RECIPE / "fields.h": "\n".join([*fields_header(info, left), ""]),
        repair.TABLE: by_hand + "\n".join([*tuple_rows(left), ""]),
    }


def main(wheel: str, option: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(wheel) as archive:
        texts = audit(Path(archive.extract(EXTENSION, folder)))
    for path, text in texts.items():
        if option != "--check":
            path.write_text(text, "utf-8")
        elif path.read_text("utf-8") != text:
            sys.exit(f"{path} is out of date")


if __name__ == "__main__":
    main(*sys.argv[1:])
