"""Chooses the values that a proof compares, and those of them that it must see vary."""

import math
import random

from cntk_env.models import lean
from cntk_env.models.convert.target import Target
from cntk_env.models.network import INPUT, Network

# These take only a shape from their other operands.
READ_FOR_THEIR_NUMBERS = {"ReconcileDynamicAxis": slice(1), "PackedIndex": slice(1, 2)}
READ_FOR_THEIR_NUMBERS |= {"ConstantOp": slice(0), "EyeLikeOp": slice(0)}
# Both sides hold all the inner values at once, so a large network has only some compared.
MOST_INNER_VALUES, MOST_INNER_NUMBERS, SIZE_OF_ANY = 200, 10**6, 8


def inner_values(translation: Target) -> list[str]:
    network, facts = translation.network, translation.interface.facts

    def can_be_compared(uid: str) -> bool:
        maker = network.maker(network.resolve(uid))
        # These two give indices that only CNTK's own packing of sequences can read.
        is_plain = (
            maker and maker.op not in ("PackedIndex", "Where") and not facts[uid]["is_sparse"]
        )
        return bool(is_plain) and uid not in network.outputs and translation.has_value(uid)

    layers = [layer for layer in network.layers if layer.op != "Combine"]
    uids = [uid for layer in layers for uid in network.outputs_of(layer) if can_be_compared(uid)]
    taken, room = set[str](), MOST_INNER_NUMBERS
    for uid in random.Random(0).sample(uids, len(uids)):
        sizes = [*facts[uid]["shape"], *[None for _ in facts[uid]["axes"][1:]]]
        if (size := math.prod(each or SIZE_OF_ANY for each in sizes)) <= room / 2:
            taken, room = taken | {uid}, room - size
        if len(taken) == MOST_INNER_VALUES:
            break
    return [uid for uid in uids if uid in taken]


def _follows_an_input(network: Network, output: str) -> bool:
    """Tells whether an input's numbers reach it, and not only the input's shape or lengths."""
    found, waiting = set[str](), [network.resolve(output)]
    while waiting:
        if (uid := waiting.pop()) not in found and (maker := network.maker(uid)):
            waiting += network.operands(maker)[READ_FOR_THEIR_NUMBERS.get(maker.op, slice(None))]
        found.add(uid)
    return any(each["uid"] in found for each in network.of_kind(INPUT))


def outputs_that_should_vary(translation: Target) -> list[str]:
    """A loss varies with its labels alone, so it counts only where there is nothing else."""
    network, interface = translation.network, translation.interface
    wanted = lean.predictions(network, interface.facts) or [*interface.outputs]
    return [uid for uid in wanted if _follows_an_input(network, uid)]
