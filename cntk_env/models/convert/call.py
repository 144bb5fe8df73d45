"""One primitive of CNTK's, with its operands translated, and the table of who translates which."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from cntk_env.models.convert.builder import Builder
from cntk_env.models.convert.graph import Value
from cntk_env.models.dictionary import Axis
from cntk_env.models.network import Function, Network


@dataclass(frozen=True)
class Call:
    function: Function
    inputs: list[Value]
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

    def each(self, attribute: str, default: Any = None) -> list[Any]:
        """Some attributes come alone, or as a list under another name."""
        single = self.get(attribute, default)
        return self.get(attribute + "Vec", [] if single is None else [single])  # type: ignore[no-any-return]


def place_of(axis: Axis, rank: int) -> int:
    """A file counts a sample's axes from the last, and a negative index from the first."""
    return rank - 1 - axis.index if axis.index >= 0 else -1 - axis.index


# It returns the result's name; or a Value, if that differs from `result`; or a list of names.
Rule = Callable[[Builder, Call], str | Value | list[str]]
Registered = TypeVar("Registered", bound=Rule)
TRANSLATIONS: dict[str, Rule] = {}


def translates(*operations: str) -> Callable[[Registered], Registered]:
    def register(translation: Registered) -> Registered:
        TRANSLATIONS.update(dict.fromkeys(operations, translation))
        return translation

    return register
