"""Finds the loops that PyTorch's LSTM can take over, with the same weights to train."""

from dataclasses import dataclass
from typing import Any

import numpy

from cntk_env.models.convert import cells
from cntk_env.models.convert.recurrence import Recurrence
from cntk_env.models.convert.to_pytorch.members import Members, Stored, fixed
from cntk_env.models.network import Function

USUAL_ACTIVATIONS = ["Sigmoid", "Tanh", "Tanh"]
GATES = (0, 2, 3, 1)  # for each of PyTorch's, which of a cell's it is


@dataclass(frozen=True)
class Lstm:
    cell: cells.Cell
    functions: set[Function]  # those of the loop, and the products before it
    weights: list[str]
    places: dict[str, Any]  # for each number of each tensor, where it is in the joined weights

    def holds_the_same_as(self, other: "Lstm") -> bool:
        return self.weights == other.weights and all(
            numpy.array_equal(places, other.places.get(name))
            for name, places in self.places.items()
        )

    def tensors(self, trains: bool) -> dict[str, Stored]:
        """CNTK's cell has one bias, so PyTorch's second is a constant of zeros."""

        def taken(places: Any) -> Stored:
            def arrange(*arrays: Any) -> Any:
                return numpy.concatenate([each.ravel() for each in arrays])[places]

            return Stored(tuple(self.weights), arrange, trains)

        zeros = fixed(numpy.zeros(len(self.places["weight_hh_l0"])))
        found = {name: taken(places) for name, places in self.places.items()}
        return found | {"bias_ih_l0": found.get("bias_ih_l0", zeros), "bias_hh_l0": zeros}


def _read_by(loop: Recurrence, cell: cells.Cell) -> tuple[set[Function], list[str]]:
    """Gives the functions between the cell's sources and its gates, and the weights on the way."""
    functions, weights, waiting = set(loop.members), set(), [*loop.outer]
    while waiting:
        uid = waiting.pop()
        maker = loop.network.maker(uid)
        if uid not in cell.sources and maker not in functions:
            functions |= {maker} if maker else set()
            weights |= set() if maker else {uid}
            waiting += loop.network.operands(maker) if maker else []
    return functions, sorted(weights)


def _places(loop: Recurrence, members: Members, weights: list[str]) -> dict[str, Any] | None:
    """Reads the cell again with a serial number for each weight. Each must then be found once."""
    numbered, count = {}, 0
    for uid in weights:
        array = members.array(uid)
        numbered[uid] = numpy.arange(count + 1.0, count + 1 + array.size).reshape(array.shape)
        count += array.size
    cell = cells.recognise(loop.network, loop.facts, loop.functions, loop.delays, set(), numbered)
    assert cell
    gates, state = [cell.gates[place] for place in GATES], cell.fed_back[0]
    if any(gate.keys() != gates[0].keys() for gate in gates) or state not in gates[0]:
        return None
    found = {
        "weight_ih_l0": numpy.block([[gate[uid].T for uid in cell.sources] for gate in gates]),
        "weight_hh_l0": numpy.vstack([gate[state].T for gate in gates]),
    }
    if cells.BIAS in gates[0]:
        found["bias_ih_l0"] = numpy.hstack([gate[cells.BIAS] for gate in gates])
    every = numpy.sort(numpy.concatenate([each.ravel() for each in found.values()]))
    is_whole = numpy.array_equal(every, numpy.arange(1, count + 1))
    is_whole = is_whole and len({len(each) for each in found.values()}) == 1
    return {name: each.astype("int64") - 1 for name, each in found.items()} if is_whole else None


def _as_lstm(loop: Recurrence, members: Members, looked_up: set[str]) -> Lstm | None:
    network = loop.network
    cell = cells.recognise(network, loop.facts, loop.functions, loop.delays, looked_up)
    if not cell or cell.activations != USUAL_ACTIVATIONS or not loop.fits_a_layer(cell):
        return None
    functions, weights = _read_by(loop, cell)
    before = (uid for each in functions - loop.members for uid in network.outputs_of(each))
    if not all(network.users[uid] <= functions for uid in before):
        return None
    if not all(map(network.array, weights)) or len({*map(members.trains, weights)}) != 1:
        return None
    places = _places(loop, members, weights)
    return Lstm(cell, functions, weights, places) if places else None


def find(loops: list[Recurrence], members: Members, looked_up: set[str]) -> dict[Function, Lstm]:
    """Gives each by its loop's first function. Only equal cells may share its weights."""
    found = {x.functions[0]: lstm for x in loops if (lstm := _as_lstm(x, members, looked_up))}

    def is_sole_reader(lstm: Lstm) -> bool:
        twins = [each for each in found.values() if each.holds_the_same_as(lstm)]
        readers = {function for each in twins for function in each.functions}
        return all(members.network.users[uid] <= readers for uid in lstm.weights)

    return {first: lstm for first, lstm in found.items() if is_sole_reader(lstm)}
