"""The seeded batches of a proof: of several sizes, lengths and scales."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

from cntk_env.models.convert.batch import Batch
from cntk_env.models.convert.indices import Drawer
from cntk_env.models.convert.interface import Interface
from cntk_env.models.network import Network

USUAL = "usual"


def _one_hot(random: Any, shape: list[int], amounts: tuple[float, ...] = (1,)) -> Any:
    values = numpy.zeros(shape or [1], "float32")
    for amount in amounts:
        places = random.integers(values.shape[-1], size=(*values.shape[:-1], 1))
        numpy.put_along_axis(values, places, amount, -1)
    return values.reshape(shape)


# A trained network may give the same answer for all inputs that are not of its own scale.
KINDS: dict[str, Callable[[Any, list[int]], Any]] = {
    USUAL: lambda random, shape: random.normal(0, 1, shape),
    "small": lambda random, shape: random.normal(0, 0.01, shape),
    "large": lambda random, shape: random.normal(0, 20, shape),
    "pixels": lambda random, shape: random.uniform(0, 255, shape),
    "one-hot": _one_hot,
}


@dataclass(frozen=True)
class Plan:
    kind: str
    steps: tuple[int, ...]  # of each item, beyond the least that is tried
    padding: int = 0  # beyond the longest item
    growth: int = 0  # of the free sizes, beyond the least that is tried

    def __str__(self) -> str:
        uneven = " with unequal lengths" if len(set(self.steps)) > 1 else ""
        return f"a batch of {len(self.steps)}{uneven}"


PLANS = [
    Plan(USUAL, (0,)),
    Plan(USUAL, (3, 3, 3), growth=3),
    Plan(USUAL, (1, 6), growth=5),
    Plan(USUAL, (2, 6, 0, 3, 6), padding=2, growth=2),
    *(Plan(kind, (3,) * 4, growth=3) for kind in KINDS if kind != USUAL),
]


@dataclass(frozen=True)
class Sizes:
    steps: int
    free: int
    are_distinct: bool  # each time axis and each free axis gets a size of its own


# Each is tried for the plans that CNTK has refused so far: a model may need a certain size.
LEAST_SIZES = [
    Sizes(steps, free, are_distinct)
    for steps, free in ((1, 8), (16, 33), (64, 96), (3, 224))
    for are_distinct in (True, False)
]


class RandomBatches:
    def __init__(self, network: Network, interface: Interface) -> None:
        self.interface, self.random = interface, numpy.random.default_rng(0)
        self.special = Drawer(network, interface.facts, self.random)

    def _values(self, uid: str, kind: str, shape: list[int], free: int) -> Any:
        if self.interface.inputs[uid]["dtype"] == "int64":
            return self.random.integers(shape[-1], size=shape[:-1])
        if self.interface.facts[uid]["is_sparse"]:  # one word in each row, and one more number
            return _one_hot(self.random, shape, (0.5, 1))
        if uid in self.special.uses:
            return self.special.draw(uid, shape, free)
        return KINDS[kind](self.random, shape)

    def batch(self, plan: Plan, least: Sizes) -> Batch:
        """The padding is random too, so it shows wherever it is not left out."""
        lengths = {
            axis: numpy.array(plan.steps) + least.steps + least.are_distinct * number
            for number, axis in enumerate(self.interface.times)
        }
        arrays, free = {}, least.free + plan.growth
        for uid, shown in self.interface.inputs.items():
            facts = self.interface.facts[uid]
            lead = [len(plan.steps)][: len(facts["axes"])]
            if axis := self.interface.time_of(uid):
                lead.append(lengths[axis].max() + plan.padding)
            sizes = enumerate(facts["shape"][::-1])
            shape = [size or free + least.are_distinct * place for place, size in sizes][::-1]
            values = self._values(uid, plan.kind, lead + shape, free)
            arrays[uid] = numpy.asarray(values, shown["dtype"])
        return Batch(
            plan.kind, len(plan.steps), arrays, lengths if len(set(plan.steps)) > 1 else {}
        )
