"""Turns the builder's statements, each of which does one thing, into lines that a person reads.

What nothing needs is dropped, what is read once moves into its reader, and a few names serve all.
"""

import ast
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

TEMPORARY = re.compile(r"\b_[a-z]*_\d+\b")  # between the underscores may stand a word for its name
USUAL_NAMES = "xhyzuvw"
LONGEST_EXPRESSION = 72


@dataclass(frozen=True)
class Assignment:
    targets: list[str]
    value: str


@dataclass(frozen=True)
class ForLoop:
    starts: dict[str, str]  # the first value of each state
    steps: dict[str, str]  # for each variable of the loop, the sequence that it goes through
    body: list[Assignment]
    updates: dict[str, str]  # the next value of each state
    gathered: dict[str, str]  # for each list, what a step adds to it


Statement = Assignment | ForLoop


@dataclass
class _Line:
    pattern: str  # with places for the targets and the value
    targets: list[str]
    value: str
    loop: int = 0  # the number of the loop whose body it is in


ASSIGN, FOR, EVALUATE, RETURN = "{0} = {1}", "for {0} in {1}: pass", "{1}", "return {1}"


def _needed(statements: list[Assignment] | list[Statement], wanted: set[str]) -> list[Statement]:
    """It adds each name that they read to those wanted."""
    kept: list[Statement] = []
    for each in reversed(statements):
        if isinstance(each, Assignment):
            if wanted.intersection(each.targets):
                kept.append(each)
                wanted.update(TEMPORARY.findall(each.value))
        elif gathered := {name: x for name, x in each.gathered.items() if name in wanted}:
            wanted.update(TEMPORARY.findall(" ".join([*gathered.values(), *each.updates.values()])))
            body = [x for x in _needed(each.body, wanted) if isinstance(x, Assignment)]
            first = dict([*each.steps.items()][:1])  # which counts the steps, if none is read
            steps = {name: x for name, x in each.steps.items() if name in wanted} or first
            wanted.update(TEMPORARY.findall(" ".join([*steps.values(), *each.starts.values()])))
            kept.append(replace(each, steps=steps, body=body, gathered=gathered))
    return kept[::-1]


def _lines_of_loop(loop: ForLoop, number: int) -> Iterator[_Line]:
    for name, start in (loop.starts | dict.fromkeys(loop.gathered, "[]")).items():
        yield _Line(ASSIGN, [name], start)
    sequences = ", ".join(f"{x}.unbind(1)" for x in loop.steps.values())
    yield _Line(FOR, [*loop.steps], f"zip({sequences})" if len(loop.steps) > 1 else sequences)
    yield from (_Line(ASSIGN, each.targets, each.value, number) for each in loop.body)
    yield from (_Line(EVALUATE, [], f"{a}.append({x})", number) for a, x in loop.gathered.items())
    yield _Line(ASSIGN, [*loop.updates], ", ".join(loop.updates.values()), number)


def _tidy(text: str) -> str:
    """Drops the brackets that are not needed."""
    return ast.unparse(ast.parse(text))


def _inlined(lines: list[_Line]) -> list[_Line]:
    assigned = Counter(name for line in lines for name in line.targets)
    read = Counter(name for line in lines for name in TEMPORARY.findall(line.value))
    movable: dict[str, _Line] = {}
    moved: set[int] = set()
    for line in lines:
        for name in TEMPORARY.findall(line.value):
            if (source := movable.get(name)) and source.loop == line.loop:
                value = _tidy(re.sub(rf"\b{name}\b", f"({source.value})", line.value))
                if len(TEMPORARY.sub("x", value)) <= LONGEST_EXPRESSION:
                    line.value = value
                    moved.add(id(source))
        name, *others = line.targets or [""]
        if line.pattern == ASSIGN and not others and assigned[name] == read[name] == 1:
            movable[name] = line
    return [line for line in lines if id(line) not in moved]


def _last_uses(lines: list[_Line]) -> dict[str, int]:
    """What a loop takes from outside is in use until the loop has ended."""
    ends = {line.loop: place for place, line in enumerate(lines)}
    homes: dict[str, int] = {}
    found = {}
    for place, line in enumerate(lines):
        loop = lines[place + 1].loop if line.pattern == FOR else line.loop
        for name in TEMPORARY.findall(line.value):
            found[name] = ends[loop] + 1 if loop and homes[name] != loop else place
        for name in line.targets:
            if homes.setdefault(name, loop) != loop:  # a state
                found[name] = place + 1
    return found


def _free_name(temporary: str, taken: set[str]) -> str:
    word = temporary.split("_")[1]
    numbers = itertools.chain([""], map(str, itertools.count(2)))
    names = (stem + number for number in numbers for stem in ([word] if word else USUAL_NAMES))
    return next(name for name in names if name not in taken)


def _named(lines: list[_Line], reserved: set[str]) -> Iterator[str]:
    last_uses = _last_uses(lines)
    names: dict[str, str] = {}
    for place, line in enumerate(lines):
        value = TEMPORARY.sub(lambda match: names[match[0]], line.value)
        for temporary in [x for x in names if last_uses[x] <= place]:
            del names[temporary]
        for temporary in line.targets:
            if temporary in last_uses and temporary not in names:
                names[temporary] = _free_name(temporary, {*reserved, *names.values()})
        targets = ", ".join(names.get(temporary, "_") for temporary in line.targets)
        if targets == value:
            continue
        text = _tidy(line.pattern.format(targets, value)).removesuffix("\n    pass")
        # The formatter would keep the brackets that Python writes around several values.
        if line.pattern in (ASSIGN, RETURN) and isinstance(
            ast.parse(value, mode="eval").body, ast.Tuple
        ):
            text = line.pattern.format(targets, _tidy(value)[1:-1])
        yield "    " * bool(line.loop) + text


def lines(statements: list[Statement], results: list[str], reserved: set[str]) -> list[str]:
    """Gives the body of a function that returns the results. It assigns no reserved name."""
    found: list[_Line] = []
    returned = ", ".join(results)
    for number, each in enumerate(_needed(statements, set(TEMPORARY.findall(returned))), 1):
        if isinstance(each, ForLoop):
            found += _lines_of_loop(each, number)
        else:
            found.append(_Line(ASSIGN, each.targets, each.value))
    return [*_named(_inlined([*found, _Line(RETURN, [], returned)]), reserved)]
