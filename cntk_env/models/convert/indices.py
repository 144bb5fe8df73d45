"""Draws the inputs that take only certain numbers: indices, lengths, flags and boxes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy

from cntk_env.models.convert.arrays import as_numpy
from cntk_env.models.network import DELAYS, Function, Network
from cntk_env.models.signature import Facts

# The operands that take only certain numbers, by operation and place.
SPECIAL = {("OneHotOp", 0), ("Gather", 0), ("ROIPooling", 1), ("Where", 0), ("ToSequenceOp", 1)}
PASS_ON = {"Reshape", "Slice", "NoOp", "Cast", "TransposeAxes", "Squeeze", "ReconcileDynamicAxis"}
PASS_ON |= {"StopGradient", "UnpackSequenceOp", "GatherPacked", "Floor", *DELAYS}


@dataclass(frozen=True)
class Use:
    """The function gets the value times the factor, plus the shift."""

    function: Function
    factor: float = 1
    shift: float = 0


def _uses_before(network: Network, maker: Function, use: Use) -> list[tuple[str, Use]]:
    """Follows a use back to the operands of its value's maker, as for indices that start at 1."""
    operands = network.operands(maker)
    if maker.op in PASS_ON or maker.op == "Splice":
        return [(uid, use) for uid in (operands if maker.op == "Splice" else operands[:1])]
    for place, uid in enumerate(operands if maker.op in ("Plus", "Minus", "ElementTimes") else []):
        array, other = network.array(uid), operands[1 - place]
        if array and (numbers := numpy.unique(as_numpy(array))).size == 1 and numbers[0]:
            amount = use.factor * float(numbers[0])
            if maker.op == "ElementTimes":
                return [(other, replace(use, factor=amount))]
            signs = (1, -1) if maker.op == "Minus" else (1, 1)
            shift = use.shift + signs[place] * amount
            return [(other, replace(use, factor=use.factor * signs[1 - place], shift=shift))]
    return []


def special_uses(network: Network) -> dict[str, Use]:
    found: dict[str, Use] = {}
    for function in network.primitives:
        operands = enumerate(network.operands(function))
        waiting = [
            (uid, Use(function)) for place, uid in operands if (function.op, place) in SPECIAL
        ]
        while waiting:
            uid, use = waiting.pop()
            if uid not in found:
                found[uid], maker = use, network.maker(uid)
                waiting += _uses_before(network, maker, use) if maker else []
    return found


class Drawer:
    def __init__(self, network: Network, facts: dict[str, Facts], random: Any) -> None:
        self.network, self.facts, self.random = network, facts, random
        self.uses = special_uses(network)

    def _first_size(self, function: Function, operand: int, otherwise: int) -> int:
        uid = self.network.operands(function)[operand]
        array = self.network.array(uid)
        return int(array.shape[-1] if array else self.facts[uid]["shape"][0] or otherwise)

    def _taken_by(self, user: Function, lead: int, shape: list[int], free: int) -> Any:
        random = self.random
        if user.op == "OneHotOp":
            return random.integers(user.attributes["numClass"], size=shape)
        if user.op == "Gather":
            return random.integers(self._first_size(user, 1, free), size=shape)
        if user.op == "ToSequenceOp":
            longest = self._first_size(user, 0, free)
            lengths = random.integers(1, longest + 1, shape)
            lengths[0] = longest
            return lengths
        if user.op == "Where":  # CNTK takes no empty sequence
            flags = random.integers(2, size=shape)
            flags[(slice(None), 0)[:lead]] = 1
            return flags
        image = self.facts[self.network.operands(user)[0]]["shape"]
        side = min(size or free for size in image[-2:]) / user.attributes.get("spatialScale", 1)
        corners = random.uniform(0, side - 1, (numpy.prod(shape) // 4, 2, 2))
        return numpy.sort(corners, axis=1).reshape(shape)

    def draw(self, uid: str, shape: list[int], free: int) -> Any:
        """`free` is the size that free axes have in this batch."""
        use = self.uses[uid]
        taken = self._taken_by(use.function, len(self.facts[uid]["axes"]), shape, free)
        return (taken - use.shift) / use.factor
