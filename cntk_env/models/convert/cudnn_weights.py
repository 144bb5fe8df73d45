"""How cuDNN 7 packs a recurrent network's weights into the one array that a model file holds."""

from typing import Any

GATES = {"lstm": 4, "gru": 3, "rnnTanh": 1, "rnnReLU": 1}
Piece = tuple[int, int]  # where it starts, and its columns. It has a row for each unit of each gate


def pieces(attributes: dict[str, Any], width: int) -> list[list[list[Piece]]]:
    """By layer and direction: the matrices for the input and the state, and their two biases."""
    hidden, ways = int(attributes["hiddenSize"]), 1 + attributes["bidirectional"]
    rows, start = GATES[attributes["recurrentOp"]] * hidden, 0
    found: list[list[list[Piece]]] = [
        [[] for _ in range(ways)] for _ in range(attributes["numLayers"])
    ]
    for is_bias in (False, True):  # all matrices come first
        for depth, layer in enumerate(found):
            for way in layer:
                for columns in (1, 1) if is_bias else (ways * hidden if depth else width, hidden):
                    way.append((start, columns))
                    start += rows * columns
    return found
