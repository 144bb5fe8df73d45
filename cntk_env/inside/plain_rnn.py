"""cuDNN's recurrent networks, of two layers in both directions, in layers that a CPU can run."""

import cntk

MYPY = False
if MYPY:
    from typing import Any, List, Tuple

GATES = {"lstm": 4, "gru": 3, "rnnReLU": 1, "rnnTanh": 1}
DELAYS = (cntk.sequence.past_value, cntk.sequence.future_value)


def _shapes(cell, width, hidden):
    # type: (str, int, int) -> List[Tuple[int, ...]]
    """cuDNN 7 has the two matrices of each layer and direction, and then their two biases."""
    rows = GATES[cell] * hidden
    widths = [width, hidden] * 2 + [2 * hidden, hidden] * 2
    matrices = [(rows, each) for each in widths]  # type: List[Tuple[int, ...]]
    return matrices + [(rows,)] * 8


def _size(shape):
    # type: (Tuple[int, ...]) -> int
    return shape[0] * (shape[1] if shape[1:] else 1)


def shape_of_weights(cell, width, hidden):
    # type: (str, int, int) -> Tuple[int, int]
    return sum(map(_size, _shapes(cell, width, hidden))) // hidden, hidden


def _one_way(x, parts, cell, hidden, delay):
    # type: (Any, List[Any], str, int, Any) -> Any
    state, memory = (cntk.placeholder(hidden, x.dynamic_axes) for _ in range(2))
    from_input = cntk.times(x, cntk.transpose(parts[0], (1, 0))) + parts[2]
    from_state = cntk.times(state, cntk.transpose(parts[1], (1, 0))) + parts[3]
    places = [slice(n * hidden, (n + 1) * hidden) for n in range(GATES[cell])]
    gates = [from_input[place] + from_state[place] for place in places]
    loops = {}
    if cell == "lstm":
        kept = cntk.sigmoid(gates[1]) * memory + cntk.sigmoid(gates[0]) * cntk.tanh(gates[2])
        new, loops[memory] = cntk.sigmoid(gates[3]) * cntk.tanh(kept), delay(kept).output
    elif cell == "gru":
        reset, update = cntk.sigmoid(gates[0]), cntk.sigmoid(gates[1])
        proposed = cntk.tanh(from_input[places[2]] + reset * from_state[places[2]])
        new = (1 - update) * proposed + update * state
    else:
        new = cntk.relu(gates[0]) if cell == "rnnReLU" else cntk.tanh(gates[0])
    loops[state] = delay(new).output
    return new.replace_placeholders(loops)


def network(x, packed, cell, hidden):
    # type: (Any, Any, str, int) -> Any
    flat, parts, start = cntk.reshape(packed, -1), [], 0
    for shape in _shapes(cell, x.shape[0], hidden):
        parts.append(cntk.reshape(flat[start : start + _size(shape)], shape))
        start += _size(shape)
    for layer in (0, 4):
        ways = []
        for at, delay in zip((layer, layer + 2), DELAYS):
            own = parts[at : at + 2] + parts[at + 8 : at + 10]
            ways.append(_one_way(x, own, cell, hidden, delay))
        x = cntk.splice(*ways)
    return x
