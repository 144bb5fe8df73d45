"""Puts the primitives in an order in which they can be computed, with each loop as one group."""

from graphlib import CycleError, TopologicalSorter

from cntk_env.errors import CntkEnvError
from cntk_env.models.network import DELAYS, Function, Network


def _makers(network: Network, function: Function) -> list[Function]:
    return [maker for uid in network.operands(function) if (maker := network.maker(uid))]


def _groups(network: Network) -> list[list[Function]]:
    """Finds the strongly connected components, by Tarjan's method with a stack of its own."""
    numbers: dict[Function, int] = {}
    lowest: dict[Function, int] = {}  # only of those that are in no group yet
    groups, unplaced = [], []
    for start in (function for function in network.primitives if function not in numbers):
        path = [(start, iter(_makers(network, start)))]
        while path:
            function, makers = path[-1]
            if function not in numbers:
                numbers[function] = lowest[function] = len(numbers)
                unplaced.append(function)
            if maker := next((maker for maker in makers if maker not in numbers), None):
                path.append((maker, iter(_makers(network, maker))))
                continue
            path.pop()
            lowest[function] = min(
                lowest[x] for x in (function, *_makers(network, function)) if x in lowest
            )
            if lowest[function] == numbers[function]:
                group = [unplaced.pop()]
                while group[-1] is not function:
                    group.append(unplaced.pop())
                groups.append(group)
                for member in group:
                    del lowest[member]
    return groups


def in_order(network: Network) -> list[list[Function]]:
    """Within a loop, the order is that of one step, in which the delays' values are given."""
    ordered = []
    for group in _groups(network):
        members = set(group)
        before = {
            each: [] if each.op in DELAYS else [x for x in _makers(network, each) if x in members]
            for each in group
        }
        try:
            ordered.append(list(TopologicalSorter(before).static_order()))
        except CycleError:
            raise CntkEnvError(f"{group[0]} is in a loop that has no delay") from None
    return ordered


def is_loop(network: Network, group: list[Function]) -> bool:
    return len(group) > 1 or group[0] in _makers(network, group[0])
