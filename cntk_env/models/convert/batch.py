"""A batch that CNTK and the exported file are compared on, in the form that each of them takes."""

from dataclasses import dataclass
from typing import Any

from cntk_env.models.convert.interface import Interface


@dataclass(frozen=True)
class Batch:
    kind: str  # batches of one kind have numbers of one scale
    count: int
    arrays: dict[str, Any]  # by the input's uid, as the exported file takes them
    lengths: dict[str, Any]  # by time axis. Without them, the sequences fill their arrays

    @property
    def layout(self) -> str | None:
        """Items of one layout differ in their numbers alone. It is None for unequal lengths."""
        if any(min(each) < max(each) for each in self.lengths.values()):
            return None
        lengths = [each[0] for each in self.lengths.values()]
        return str([*lengths, *(array.shape[1:] for array in self.arrays.values())])

    def by_name(self, interface: Interface) -> dict[str, Any]:
        fed = {}
        for uid, shown in interface.inputs.items():
            fed[shown["name"]] = self.arrays[uid]
            if (axis := interface.time_of(uid)) in self.lengths:
                fed[shown["lengths"]] = self.lengths[axis]
        return fed

    def for_cntk(self, interface: Interface) -> dict[str, Any]:
        """Gives the arrays that inside/ask_model.py reads. CNTK never sees the padding."""
        fed = {}
        for uid, array in self.arrays.items():
            has_lost_its_time = interface.in_cntk[uid]["axes"] != interface.facts[uid]["axes"]
            fed[uid] = array[:, None] if has_lost_its_time else array
            if (axis := interface.time_of(uid)) in self.lengths:
                fed[uid + ".lengths"] = self.lengths[axis]
        return fed
