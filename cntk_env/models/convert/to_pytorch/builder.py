"""Collects the statements of `forward`, and writes the expressions that many translations need.

A Value's name is an expression that needs no brackets. Every tensor has CNTK's dynamic axes first:
the batch, and then the time of a sequence. A sequence always has its lengths.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy

from cntk_env.models.convert.call import Rules, Value
from cntk_env.models.convert.sliding import Dim
from cntk_env.models.convert.to_pytorch.forward import Assignment, Statement
from cntk_env.models.convert.to_pytorch.members import Members
from cntk_env.models.network import Function


@dataclass(frozen=True, repr=False)
class Size:
    """A size that is known only at run time."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def __add__(self, other: Dim) -> "Size":
        return Size(f"({self} + {other})") if other else self

    def __sub__(self, other: Dim) -> "Size":
        return Size(f"({self} - {other})") if other else self

    def __rsub__(self, other: int) -> "Size":
        return Size(f"({other} - {self})")

    def __mul__(self, other: Dim) -> "Size":
        return self if other == 1 else Size(f"({self} * {other})")

    def __floordiv__(self, other: int) -> "Size":
        return self if other == 1 else Size(f"({self} // {other})")

    __radd__, __rmul__ = __add__, __mul__


def shortest(number: Any) -> float:
    """Gives a float32 as its author wrote it: 0.1, and not 0.10000000149."""
    return float(str(number))


def literal(number: float) -> str:
    if not math.isfinite(number):
        return repr(float(number)).replace("inf", "math.inf").replace("nan", "math.nan")
    return repr(int(number)) if number == int(number) and abs(number) < 1e6 else repr(number)


def listed(items: Sequence[Any]) -> str:
    return ", ".join(map(str, items))


def one_or_all(items: Sequence[Any]) -> str:
    """PyTorch takes one number for all the axes of a window."""
    return str(items[0]) if len(set(items)) == 1 else str(tuple(items))


class Builder:
    def __init__(self, members: Members) -> None:
        self.members = members
        self.statements: list[Statement] = []
        self.absorbed: dict[Function, str] = {}  # the results of sums that a layer's bias has made
        # By the name of a tensor:
        self.numbers: dict[str, float] = {}  # the one number of a constant
        self.divisors: dict[str, float] = {}  # the number that it is the reciprocal of
        self.ids: dict[str, str] = {}  # where the 1 stands in each row, or -1 if there is none
        self.truths: dict[str, str] = {}  # the booleans that some flags were made from
        self.integers: dict[str, str] = {}  # likewise, the int64 of some whole numbers
        self.permuted: dict[str, tuple[str, list[int]]] = {}  # its source, and the axes' order
        self.only_at_the_end: dict[str, str] = {}  # the one step that is known of a sequence
        self._computed: dict[str, str] = {}  # so that nothing is computed twice
        self._numbers = itertools.count()

    def variable(self, word: str = "") -> str:
        """The word is for its name in the file."""
        return f"_{word}_{next(self._numbers)}"

    def let_all(self, expression: str, *words: str) -> list[str]:
        names = [*map(self.variable, words)]
        self.statements.append(Assignment(names, expression))
        return names

    def let_anew(self, expression: str, word: str = "") -> str:
        """This is for what draws random numbers."""
        return self.let_all(expression, word)[0]

    def let(self, expression: str, word: str = "") -> str:
        if expression not in self._computed:
            self._computed[expression] = self.let_anew(expression, word)
        return self._computed[expression]

    @contextmanager
    def loop_body(self) -> Iterator[list[Any]]:
        outer = self.statements, self._computed
        self.statements, self._computed = [], dict(self._computed)
        yield self.statements
        self.statements, self._computed = outer

    def number_or_name(self, value: Value) -> str:
        return literal(self.numbers[value.name]) if value.name in self.numbers else value.name

    def sizes(self, value: Value) -> list[Dim]:
        """Gives those of one sample."""
        places = enumerate(value.shape, value.lead)
        return [size or Size(f"{value.name}.shape[{place}]") for place, size in places]

    def unsqueeze(self, name: str, place: int, count: int = 1) -> str:
        if count < 2:
            return self.let(f"{name}.unsqueeze({place})") if count == 1 else name
        return self.let(f"{name}[{listed([':'] * place + ['None'] * count)}]")

    def squeeze(self, name: str, places: Sequence[int]) -> str:
        return self.let(f"{name}.squeeze({listed(places)})") if places else name

    def slice(self, name: str, place: int, text: str) -> str:
        return name if text == ":" else self.let(f"{name}[{listed([':'] * place + [text])}]")

    def permute(self, name: str, order: list[int]) -> str:
        """Keras moves the channels there and back around each layer, which this undoes."""
        if name in self.permuted:
            name, earlier = self.permuted[name]
            order = [earlier[axis] for axis in order]
        if not (moved := [axis for axis, place in enumerate(order) if axis != place]):
            return name
        call = f"permute({listed(order)})" if moved[2:] else f"transpose({listed(moved)})"
        result = self.let(f"{name}.{call}")
        self.permuted[result] = name, order
        return result

    def pad(
        self, name: str, before: Sequence[Dim], after: Sequence[Dim], filling: float = 0
    ) -> str:
        """The sizes are for the last axes. A negative one cuts."""
        if not (sizes := pad_list(before, after)):
            return name
        return self.let(f"F.pad({name}, {sizes}{f', value={literal(filling)}' * bool(filling)})")

    def flat(self, value: Value) -> str:
        """Makes a vector of each sample."""
        if value.rank < 2:
            return self.unsqueeze(value.name, value.lead, 1 - value.rank)
        return self.let(f"{value.name}.flatten({value.lead or ''})")

    def unflat(self, name: str, lead: int, sizes: Sequence[Dim]) -> str:
        """Gives each of the vectors that shape."""
        if len(sizes) < 2:
            return name if sizes else self.squeeze(name, [lead])
        return self.let(f"{name}.unflatten({lead}, {tuple(sizes)})")

    def reshape(self, value: Value, sizes: Sequence[Dim]) -> str:
        if value.shape == tuple(sizes):
            return value.name
        if len(sizes) > 1 and not value.lead:
            return self.let(f"{value.name}.reshape({listed(sizes)})")
        return self.unflat(self.flat(value), value.lead, sizes)

    def aligned(self, value: Value, lead: int, rank: int) -> str:
        """Adds axes of size 1, so that it has that many dynamic and static ones."""
        return self.unsqueeze(value.name, value.lead, lead + rank - value.lead - value.rank)

    def spread(self, value: Value, like: Value, lead: int, sizes: Sequence[Dim]) -> str:
        """Repeats it along that many dynamic axes of another value. A size of 1 changes nothing."""
        wanted = [f"len({like.name})", f"{like.name}.shape[1]"][:lead]
        wanted = [x if place >= value.lead else "-1" for place, x in enumerate(wanted)]
        own = [1] * (len(sizes) - value.rank) + [*value.shape]
        wanted += [
            "-1" if size in (1, x) else str(size) for size, x in zip(sizes, own, strict=True)
        ]
        aligned = self.aligned(value, lead, len(sizes))
        return aligned if set(wanted) <= {"-1"} else self.let(f"{aligned}.expand({listed(wanted)})")

    def as_batch(self, value: Value) -> str:
        """PyTorch's layers take exactly one axis in front of the sample."""
        if value.lead == 2:
            return self.let(f"{value.name}.flatten(0, 1)")
        return self.unsqueeze(value.name, 0, 1 - value.lead)

    def from_batch(self, name: str, like: Value) -> str:
        """Gives a batch the dynamic axes of another value."""
        if like.lead == 2:
            return self.let(f"{name}.unflatten(0, (len({like.lengths}), -1))")
        return self.squeeze(name, [] if like.lead else [0])

    def masked(self, value: Value, filling: float = 0) -> str:
        if value.lead < 2:
            return value.name
        more = [literal(shortest(numpy.float32(filling)))] if filling else []
        return self.let(f"masked({listed([value.name, value.lengths, *more])})")

    def as_numbers(self, name: str, like: str | None = None) -> str:
        """Gives booleans or integers the type that the module computes in."""
        return self.let(f"{name}.type_as({like or self.members.one()})")

    def as_integers(self, name: str) -> str:
        return self.integers.get(name) or self.let(f"{name}.long()")

    def one_hot(self, ids: str, classes: int) -> str:
        """Most readers of the rows take the ids, and spare them."""
        name = self.as_numbers(self.let(f"one_hot({ids}, {classes})"))
        self.ids[name] = ids
        return name


def pad_list(before: Sequence[Dim], after: Sequence[Dim]) -> list[Dim]:
    """PyTorch lists the sizes from the last axis on."""
    pairs = itertools.dropwhile(lambda pair: pair == (0, 0), zip(before, after, strict=True))
    return [size for pair in [*pairs][::-1] for size in pair]


RULES = Rules[Builder]()
translates = RULES.translates
