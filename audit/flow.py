"""Follows pointers through the machine code, to find each access to a Python or numpy struct.

A pointer is known where the DWARF says that a variable holds it, where a function returns it, and
where it is loaded from a struct or a global that is known. From there it is followed through
registers and the stack, along every branch.
"""

import re
import struct
import subprocess
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from debug_info import DebugInfo, Die, Place

ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
CLOBBERED = (*ARGUMENTS, "rax", "r10", "r11")
# The DWARF lacks the types of imported functions. The rest of Python's return no other pointer.
RETURNS_OBJECT = re.compile(r"_?Py(?!Capsule_[GI]|Thread|Eval|GIL|\w*(Size|_As(?!UTF8String)))")
NEVER_RETURNS = re.compile(
    r"<(_Unwind_Resume|__cxa_(re)?throw\w*|__stack_chk_fail|__assert_fail|_ZSt\d+(__throw|terminate)"
    r"|.*(ThrowFormatted|(Runtime|Logic)Error|InvalidArgument|Exception5raise))"
)
MEMORY = re.compile(r"\*?(-?0x\w+)?\((?:%(\w+))?(?:,%(\w+),(\d))?\)")
WRITES_NOTHING = re.compile(r"cmp(?!xchg)|test|push|j|nop|ucomi|call|bt$")
HEAD_SIZE = 16
NUMPY_TABLE = "numpy's table of functions"


@dataclass(frozen=True)
class Pointer:
    target: Die  # a type, or NUMPY_TABLE
    offset: int = 0
    is_indexed: bool = False  # an unknown number has been added to the offset


@dataclass(frozen=True)
class Instruction:
    address: int
    code: bytes
    operation: str
    operands: tuple[str, ...]
    note: str  # where a jump or an address relative to %rip leads


@dataclass(frozen=True)
class Access:
    instruction: Instruction
    struct: str
    offset: int
    is_indexed: bool


# Names the struct that a macro has cast a PyObject to, for an instruction that reads past its head.
Casts = Callable[[Instruction], str | None]
State = dict[Place, frozenset[Pointer]]
NOTHING: frozenset[Pointer] = frozenset()


def disassemble(path: Path) -> Iterator[tuple[str, list[Instruction]]]:
    text = subprocess.check_output(["objdump", "-d", "-w", "-j", ".text", path], text=True)
    for name, body in re.findall(r"(?s)<([^\n]+)>:\n(.*?)(?:\n\n|\Z)", text):
        instructions = []
        for line in body.splitlines():
            address, code, words = line.split("\t")
            words, _, note = re.sub(r"^(lock|repz?|repnz|cs|data16) +", "", words).partition("#")
            operation, _, rest = words.strip().partition(" ")
            operands = tuple(re.findall(r"(?:[^,(]|\(.*?\))+", rest.strip()))
            note = note.strip() or (rest.strip() if rest.endswith(">") else "")
            place = int(address.strip(" :"), 16)
            instructions.append(Instruction(place, bytes.fromhex(code), operation, operands, note))
        yield name, instructions


def frame_rules(path: Path) -> dict[int, tuple[str, int]]:
    """From each address on, the function's frame address is that register plus that number."""
    text = subprocess.check_output(["readelf", "--debug-dump=frames-interp", path], text=True)
    rows = re.findall(r"(?m)^(\w{16}) (r[sb]p)\+(\d+) ", text)
    return {int(address, 16): (register, int(distance)) for address, register, distance in rows}


def _register(operand: str) -> str | None:
    """Names the whole register, of which the operand may be a part."""
    found = re.fullmatch(r"\*?%(?:(r\d+)[dwb]?|[re]?([abcd])[xlh]|[re]?([sd]i|[sb]p)l?)", operand)
    return found and (found[1] or f"r{found[2] + 'x' if found[2] else found[3]}")


def _merge(new: State, known: State) -> bool:
    """Adds to what is known, and tells whether that has grown."""
    grown = [place for place in new if not new[place] <= known.get(place, NOTHING)]
    known.update({place: known.get(place, NOTHING) | new[place] for place in grown})
    return bool(grown)


class Flow:
    def __init__(self, path: Path, info: DebugInfo, casts: Casts) -> None:
        self.casts = casts
        self.info, self.image = info, path.read_bytes()
        self.functions, self.frame_rules = list(disassemble(path)), frame_rules(path)
        self.holders = sorted(info.holders, key=lambda holder: holder.start)
        self.object, self.type = info.struct("_object"), info.struct("_typeobject")
        self.heads = (self.object, info.struct("tagPyArrayObject"))

    def accesses(self) -> list[Access]:
        """A function is followed again whenever a caller turns out to pass it another pointer."""
        by_address = {code[0].address: code for _, code in self.functions}
        self.passed: dict[int, State] = defaultdict(dict)
        found, pending = {}, dict.fromkeys(reversed(by_address))
        while pending:
            code = by_address[pending.popitem()[0]]
            self._prepare(code)
            steps = list(zip(code, self._states(code), strict=True))
            found[code[0].address] = [a for step in steps for a in self._accesses_of(*step)]
            for instruction, state in steps:
                if instruction.operation in ("call", "jmp") and "*" not in instruction.operands[0]:
                    callee = int(instruction.note.split()[0], 16)
                    arguments: State = {name: state[name] for name in ARGUMENTS if name in state}
                    if callee in by_address and _merge(arguments, self.passed[callee]):
                        pending[callee] = None
        return [access for address in sorted(found) for access in found[address]]

    def _accesses_of(self, instruction: Instruction, state: State) -> set[Access]:
        is_inert = instruction.operation.startswith(("lea", "nop"))
        return {
            Access(instruction, self.info.names.get(p.target, NUMPY_TABLE), p.offset, p.is_indexed)
            for operand in (() if is_inert else instruction.operands)
            for p in self._cast(operand, instruction, state)
            if p.target is NUMPY_TABLE or self.info.is_foreign(p.target)
        }

    def _prepare(self, code: list[Instruction]) -> None:
        addresses = [instruction.address for instruction in code]
        self.index = {address: number for number, address in enumerate(addresses)}
        self.frames, rule = {}, ("rsp", 8)
        for address in addresses:
            rule = self.frames[address] = self.frame_rules.get(address, rule)
        self.declared: dict[int, State] = defaultdict(dict)
        first, last = (
            bisect_left(self.holders, edge, key=lambda holder: holder.start)
            for edge in (addresses[0], addresses[-1] + 1)
        )
        for holder in self.holders[first:last]:
            for number in range(*(bisect_left(addresses, a) for a in (holder.start, holder.end))):
                held = self.declared[number].get(holder.place, NOTHING)
                self.declared[number][holder.place] = held | {Pointer(holder.target)}

    def _successors(self, code: list[Instruction], number: int) -> list[int]:
        instruction = code[number]
        operation, targets = instruction.operation, []
        if operation.startswith("j") and not instruction.operands[0].startswith("*"):
            targets = [int(instruction.operands[0].split()[0], 16)]
        elif operation == "jmp" and code[number - 2].operation == "movslq":  # a switch
            load = next(i for i in code[number::-1] if i.operation == "lea" and i.note)
            at = table = int(load.note.split()[0], 16)
            while (target := table + struct.unpack_from("<i", self.image, at)[0]) in self.index:
                targets.append(target)
                at += 4
        stops = operation == "call" and NEVER_RETURNS.search(instruction.note)
        if not stops and operation not in ("jmp", "ret", "ud2"):
            targets.append(instruction.address + len(instruction.code))
        return [self.index[target] for target in targets if target in self.index]

    def _states(self, code: list[Instruction]) -> list[State]:
        """Works out what each place may hold before each instruction."""
        states = [self.declared[number] for number in range(len(code))]
        _merge(self.passed[code[0].address], states[0])
        pending = dict.fromkeys(reversed(range(len(code))))
        while pending:
            number, _ = pending.popitem()
            after = self._step(code[number], states[number])
            for successor in self._successors(code, number):
                if _merge(after, states[successor]):
                    pending[successor] = None
        return states

    def _addressed(self, operand: str, state: State) -> set[Pointer]:
        if not (found := MEMORY.fullmatch(operand)):
            return set()
        bases = state.get(found[2], NOTHING)
        if found[4] == "1":  # then either register may be the pointer
            bases |= state.get(found[3], NOTHING)
        distance, has_index = int(found[1] or "0", 16), bool(found[3])
        return {Pointer(b.target, b.offset + distance, b.is_indexed or has_index) for b in bases}

    def _cast(self, operand: str, instruction: Instruction, state: State) -> set[Pointer]:
        """Past a PyObject's head, the pointer is really one to a longer struct."""
        found = self._addressed(operand, state)
        heads = {p for p in found if p.target in self.heads and p.offset >= HEAD_SIZE}
        if not heads:
            return found
        if declared := {p for p in found if p.target not in self.heads}:
            return declared
        name = self.casts(instruction)
        cast = {replace(p, target=self.info.struct(name)) for p in heads} if name else heads
        return found - heads | cast

    def _place(self, operand: str, instruction: Instruction) -> Place | None:
        register, distance = self.frames[instruction.address]
        found = MEMORY.fullmatch(operand)
        if found and found[2] == register:
            return int(found[1] or "0", 16) - distance
        return _register(operand)

    def _value(self, operand: str, instruction: Instruction, state: State) -> frozenset[Pointer]:
        if (place := self._place(operand, instruction)) is not None:
            return state.get(place, NOTHING)
        targets = []
        if "%rip" in operand:
            address, _, symbol = instruction.note.partition(" ")
            targets.append(self.info.globals.get(int(address, 16)))
            targets.append(NUMPY_TABLE if "PyArray_API" in symbol else None)
            targets.append(self.type if re.match(r"<Py\w+_Type\b", symbol) else None)
            targets.append(self.object if re.match(r"<_Py_\w+Struct", symbol) else None)
        for pointer in self._cast(operand, instruction, state):
            if pointer.target is not NUMPY_TABLE:
                targets.append(self.info.pointers_in(pointer.target).get(pointer.offset))
            if self.info.names.get(pointer.target) == "PyTupleObject" and pointer.offset >= 24:
                targets.append(self.object)  # it is declared with one item
        return frozenset(Pointer(target) for target in targets if target)

    def _step(self, instruction: Instruction, before: State) -> State:
        operation, operands, state = instruction.operation, instruction.operands, dict(before)
        if operation == "call":
            for register in CLOBBERED:
                state.pop(register, None)
            name = re.findall(r"<([^@>.]+)|$", instruction.note)[0]
            result = self.info.results.get(name)
            is_numpys = any(p.target is NUMPY_TABLE for p in self._addressed(operands[0], before))
            if is_numpys or RETURNS_OBJECT.match(name):
                result = self.object
            return state | ({"rax": frozenset([Pointer(result)])} if result else {})
        if not operands or WRITES_NOTHING.match(operation):
            return state
        if (place := self._place(operands[-1], instruction)) is None:
            return state
        old, new = state.pop(place, NOTHING), NOTHING
        if operation == "mov" or operation.startswith("cmov"):
            new = self._value(operands[0], instruction, before)
            new |= old if operation != "mov" else NOTHING
        elif operation == "lea":
            new = frozenset(self._addressed(operands[0], before))
        elif operation in ("add", "sub", "addq", "subq"):
            distance = int(operands[0][1:], 16) if operands[0].startswith("$") else 0
            distance = -distance if operation.startswith("sub") else distance
            moved = {replace(pointer, offset=pointer.offset + distance) for pointer in old}
            new = old if any(pointer.is_indexed for pointer in old) else frozenset(moved)
            new |= self._value(operands[0], instruction, before) if operation == "add" else NOTHING
        # The bound ends a loop that advances a pointer.
        new = frozenset(pointer for pointer in new if 0 <= pointer.offset < 512)
        return state | ({place: new} if new else {})
