"""One primitive of CNTK's, with its operands translated, as the rules of each target get it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from cntk_env.models.dictionary import Axis
from cntk_env.models.network import Function, Network


class Unsupported(Exception):
    """Its text is the end of the sentence "NODE cannot be exported: ..."."""


@dataclass(frozen=True)
class Value:
    """A tensor that stands for one of CNTK's values."""

    name: str
    lead: int  # how many dynamic axes it has
    shape: tuple[int | None, ...]  # of one sample; a free size is None
    dtype: str
    lengths: str | None = None  # the tensor with each sequence's length, if they can differ

    @property
    def rank(self) -> int:
        return len(self.shape)


@dataclass(frozen=True)
class Call:
    function: Function
    inputs: Sequence[Value]
    result: Value  # as CNTK expects it, with no name yet
    network: Network
    facts: dict[str, Any]  # what CNTK says of each value, by its uid

    def __getitem__(self, attribute: str) -> Any:
        return self.function.attributes[attribute]

    def get(self, attribute: str, default: Any = None) -> Any:
        return self.function.attributes.get(attribute, default)

    @property
    def operands(self) -> list[str]:
        return self.network.operands(self.function)

    def whole_number(self, operand: int) -> int:
        """Reads a setting that is stored as a constant."""
        array = self.network.array(self.operands[operand])
        assert array
        return int(array.data.cast("d" if array.stored_as == "float64" else "f")[0])

    def each(self, attribute: str, default: Any = None) -> list[Any]:
        """Some attributes come alone, or as a list under another name."""
        single = self.get(attribute, default)
        return self.get(attribute + "Vec", [] if single is None else [single])  # type: ignore[no-any-return]


def place_of(axis: Axis, rank: int) -> int:
    """A file counts a sample's axes from the last, and a negative index from the first."""
    return rank - 1 - axis.index if axis.index >= 0 else -1 - axis.index


Builder = TypeVar("Builder")
Made = (
    str | Value | list[str]
)  # the result's name; its Value, if that differs from `result`; or several
Registered = TypeVar("Registered", bound=Callable[..., Made])


class Rules(Generic[Builder]):
    """The function with which one target translates each operation."""

    def __init__(self) -> None:
        self.table: dict[str, Callable[[Builder, Call], Made]] = {}

    def translates(self, *operations: str) -> Callable[[Registered], Registered]:
        def register(rule: Registered) -> Registered:
            self.table.update(dict.fromkeys(operations, rule))
            return rule

        return register

    def require(self, function: Function) -> None:
        if function.op not in self.table:
            raise Unsupported(
                "it serves training alone. To leave it out, name other nodes after --outputs"
            )

    def apply(self, builder: Builder, call: Call, results: list[Value]) -> list[Value]:
        """Gives the results, which come with no names, those that the rule has made."""
        made = self.table[call.function.op](builder, call)
        pairs = zip(results, made if isinstance(made, list) else [made], strict=False)
        return [x if isinstance(x, Value) else replace(result, name=x) for result, x in pairs]
