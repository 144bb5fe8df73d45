"""What the exported file takes and gives, which the options can make differ from CNTK's model."""

from collections.abc import Callable, Sequence
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.models import time_axes
from cntk_env.models.network import Network
from cntk_env.models.signature import Facts, signature, unique


def _droppable(network: Network, facts: dict[str, Facts], inputs: list[Facts]) -> set[str]:
    unused, users = time_axes.unused(network, facts, inputs), time_axes.users(network, facts)
    used = [users[axis] for each in inputs for axis in each["axes"][1:] if axis in users]
    if used and not unused:
        raise CntkEnvError(f"--no-time cannot drop the time axis, since {used[0]} uses it")
    return unused


class Interface:
    """`inputs` and `outputs` are as users see them, by uid. `facts` lack the dropped time axes."""

    def __init__(
        self,
        network: Network,
        described: Any,
        ids: Sequence[str],
        no_time: bool,
        rename: Callable[[str], str] = str,
    ) -> None:
        self.in_cntk: dict[str, Facts] = described["values"] | {
            each["uid"]: each for each in (*described["inputs"], *described["outputs"])
        }
        dropped = _droppable(network, self.in_cntk, described["inputs"]) if no_time else set()
        self.facts = {
            uid: each | {"axes": [axis for axis in each["axes"] if axis not in dropped]}
            for uid, each in self.in_cntk.items()
        }
        uids = [[each["uid"] for each in described[end]] for end in ("inputs", "outputs")]
        names = {uid: rename(self.facts[uid]["name"] or uid) for each in uids for uid in each}
        shown = signature(*([self.facts[x] | {"name": names[x]} for x in each] for each in uids))
        self.inputs, self.outputs = (
            dict(zip(*pair, strict=True)) for pair in zip(uids, shown, strict=True)
        )
        taken = {each["name"] for end in shown for each in end}
        for uid, each in self.inputs.items():
            if self.time_of(uid):
                each["lengths"] = unique(each["name"] + "_lengths", taken)
        for uid in dict.fromkeys(map(self._input_named, ids)):
            self._take_ids(uid)

    def compute_in(self, dtype: str) -> None:
        for each in (*self.inputs.values(), *self.outputs.values()):
            each["dtype"] = "int64" if "classes" in each else dtype

    def time_of(self, uid: str) -> str:
        """Gives a key for the value's time axis, if it has one. BrainScript's has an empty name."""
        return "".join(f"time {name}" for name in self.facts[uid]["axes"][1:])

    @property
    def times(self) -> list[str]:
        """Lists the inputs' time axes."""
        return [*filter(None, dict.fromkeys(map(self.time_of, self.inputs)))]

    def _input_named(self, name: str) -> str:
        for uid, each in self.inputs.items():
            if name in (each["name"], self.facts[uid]["name"], uid):
                return str(uid)
        names = ", ".join(each["name"] for each in self.inputs.values())
        raise CntkEnvError(f"--ids names {name!r}, but the inputs are {names}")

    def _take_ids(self, uid: str) -> None:
        shown, classes = self.inputs[uid], (self.facts[uid]["shape"] or [None])[-1]
        if (classes or 0) < 2:
            raise CntkEnvError(
                f"--ids is for an input that is one-hot along its last axis, and {shown['name']} "
                f"has the shape {shown['shape']}"
            )
        shown |= {"shape": shown["shape"][:-1], "dtype": "int64", "classes": classes}
