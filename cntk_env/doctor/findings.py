"""What a check concludes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

Status = Literal["ok", "warn", "fail", "skip", "crash"]


@dataclass(frozen=True)
class Repair:
    description: str
    apply: Callable[[], object] = field(compare=False)


@dataclass(frozen=True)
class Finding:
    status: Status
    message: str  # what is wrong, and what follows from it
    fix: str | None = None  # a command to paste
    repairs: tuple[Repair, ...] = ()  # what --fix does

    @property
    def is_failure(self) -> bool:
        return self.status in ("fail", "crash")


def list_briefly(names: Iterable[object], most: int = 4) -> str:
    """Joins the first few names, and counts the rest."""
    words = [str(name) for name in names]
    more = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more
