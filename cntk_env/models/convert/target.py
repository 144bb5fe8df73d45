"""What export.py and the proof ask of a network that has been translated."""

from abc import ABC, abstractmethod
from pathlib import Path

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert import ordering
from cntk_env.models.convert.batch import Batch
from cntk_env.models.convert.call import Unsupported
from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.runs import Run
from cntk_env.models.network import Function, Network
from cntk_env.models.signature import Facts


class Target(ABC):
    SUFFIX: str  # of the file that it writes

    def __init__(self, network: Network, interface: Interface) -> None:
        self.network, self.interface = network, interface

    def translate_all(self) -> None:
        for group in ordering.in_order(self.network):
            try:
                if ordering.is_loop(self.network, group):
                    self.translate_loop(group)
                else:
                    self.translate(group[0])
            except Unsupported as reason:
                raise CntkEnvError(f"{group[0]} cannot be exported: {reason}") from None

    @abstractmethod
    def translate(self, function: Function) -> None: ...

    @abstractmethod
    def translate_loop(self, functions: list[Function]) -> None: ...

    @abstractmethod
    def has_value(self, uid: str) -> bool:
        """A ready-made layer keeps its inner values to itself."""

    @abstractmethod
    def write(self, path: Path, outputs: dict[str, Facts]) -> list[Path]:
        """Returns the files that it wrote, that one first."""

    @abstractmethod
    def finish(self, path: Path) -> None:
        """Does what only the file for the user needs."""

    @abstractmethod
    def run(self, path: Path, uids: list[str], batches: list[Batch]) -> list[Run]:
        """Runs a file that it has written with those outputs."""

    @abstractmethod
    def run_shaken(
        self, path: Path, uids: list[str], batches: list[Batch], amount: float
    ) -> list[Run]:
        """Writes and runs a file that rounds much worse, by that part of each number.

        That shows which values rounding can move: the logarithm of 1 - p for a p near 1, a tie in a
        hardmax, a long recurrence. No two libraries agree on them, so the proof allows as much
        difference as the shaking makes.
        """

    def write_inner(self, path: Path, uids: list[str]) -> None:
        self.write(path, {uid: {"name": uid, "dtype": "float64", "shape": None} for uid in uids})
