"""The rule for ONNX's LSTM, GRU and RNN. CNTK is right for one direction over one sequence."""

from .onnx_graph import rule

MYPY = False
if MYPY:
    from typing import Any, Dict, List

    from .onnx_graph import Node

GATES = {"LSTM": 4, "GRU": 3, "RNN": 1}
ACTIVATIONS = {"LSTM": ["Sigmoid", "Tanh", "Tanh"], "GRU": ["Sigmoid", "Tanh"], "RNN": ["Tanh"]}
WITHOUT_PARAMETERS = {"Relu", "Tanh", "Sigmoid", "Softsign", "Softplus"}
ALPHAS = {"HardSigmoid": 0.2, "LeakyRelu": 0.01, "Elu": 1.0}
BETAS = {"HardSigmoid": 0.5}
ROLES = ["X", "W", "R", "B", "sequence_lens", "initial_h", "initial_c", "P"]
LARGEST_BATCH = 64  # each of its sequences has a copy of the weights
LENGTHS = ROLES.index("sequence_lens")


def _stored_inputs(node, directions, size):
    # type: (Node, int, int) -> Dict[int, Any]
    steps, batch, width = node.shape()
    rows = GATES[node.operator] * size
    shapes = {1: [rows, width], 2: [rows, size], 3: [2 * rows], 7: [3 * size]}
    found = {x: node.stored(x, ROLES[x]) for x in range(1, len(node.inputs)) if node.has(x)}
    if LENGTHS in found:
        is_unpadded = (found.pop(LENGTHS) == steps).all()
        node.expect(is_unpadded or node.graph.is_by_cntk, "CNTK lacks sequence_lens")
    for place, array in found.items():
        node.expect(list(array.shape) == [directions] + shapes.get(place, [batch or 1, size]))
        node.expect(array.dtype in ("float32", "float16"), "CNTK lacks it for %s" % array.dtype)
    return found


def _one_run(node, stored, direction, sample, attributes):
    # type: (Node, Dict[int, Any], int, int, Dict[str, Any]) -> str
    """CNTK crashes on an input that is left out before another, so each gap is filled."""
    x, size = node.inputs[0], attributes["hidden_size"]
    zeros = [0.0] * size
    gaps = {"B": [zeros * 2 * GATES[node.operator]], "initial_h": [[zeros]], "initial_c": [[zeros]]}
    if node.shape()[1] is None:  # so that a larger batch is an error
        x = node.add("Reshape", x, node.constant([0, 1, node.shape()[2]], "int64"))
    elif node.shape()[1] > 1:
        x = node.add("Slice", x, axes=[1], starts=[sample], ends=[sample + 1])
    inputs, last = [node.add("Identity", x)], max(stored)
    if node.operator == "LSTM" and attributes["activations"][0] != "Sigmoid":
        gaps["P"], last = [zeros * 3], ROLES.index("P")  # without peepholes CNTK takes a sigmoid
    for place, role in list(enumerate(ROLES))[1 : last + 1]:
        if place in stored:
            part = stored[place][direction : direction + 1]
            inputs.append(
                node.constant(part[:, sample : sample + 1] if "initial" in role else part)
            )
        elif place == LENGTHS:
            inputs.append(node.constant([node.shape()[0] or 1], "int32"))
        else:
            inputs.append(node.constant(gaps[role]))
    return node.add(node.operator, *inputs, **attributes)


def _last_step(node, result, name):
    # type: (Node, str, str) -> str
    start, end = (0, 1) if name == "reverse" else (-1, 2**31)
    step = node.add("Slice", result, axes=[0], starts=[start], ends=[end])
    return node.add("Squeeze", step, axes=[0])


def _parameters(node, names, attribute, defaults):
    # type: (Node, List[str], str, Dict[str, float]) -> List[float]
    """ONNX lists them only for the activations that have one. CNTK has one for each."""
    given = list(node.get(attribute, [0.0])) if attribute in node.attributes else []
    if len(given) == len(names):
        return given
    return [given.pop(0) if given and x in defaults else defaults.get(x, 0.0) for x in names]


def _activations(node, directions):
    # type: (Node, int) -> List[Dict[str, Any]]
    """Gives the attributes for each direction."""
    count = len(ACTIVATIONS[node.operator])
    names = node.get("activations", ACTIVATIONS[node.operator] * directions)
    node.expect(len(names) >= count * directions, "its activations do not fit")
    alphas = _parameters(node, names, "activation_alpha", ALPHAS)
    for name, alpha in zip(names, alphas):
        node.expect(
            name in WITHOUT_PARAMETERS or name in ALPHAS, "CNTK lacks the activation " + name
        )
        node.expect(name != "Elu" or alpha == 1, "CNTK lacks activation_alpha for Elu")
    betas = _parameters(node, names, "activation_beta", BETAS)
    lists = {"activations": names, "activation_alpha": alphas, "activation_beta": betas}
    starts = range(0, count * directions, count)
    return [{key: x[start : start + count] for key, x in lists.items()} for start in starts]


@rule("LSTM", 3, 8)
@rule("GRU RNN", 3, 6)
def recurrence(node):
    # type: (Node) -> List[Any]
    node.expect(len(node.shape()) == len(node.shape(2)) == 3)
    if node.outputs[0] in node.graph.added:  # one of the runs below
        node.asked.update(node.attributes)
        return [node.shape()[0], 1, 1, node.shape(2)[2]]
    batch = node.shape()[1]
    size, name = node.shape(2)[2], node.get("direction", "forward")
    node.expect(name in ("forward", "reverse", "bidirectional"), "it has an unknown direction")
    node.expect(node.get("hidden_size", size) == size)
    for attribute in ("layout", "input_forget", "linear_before_reset"):
        node.require(attribute, 0)
    node.take("output_sequence", 0)
    node.expect((batch or 1) <= LARGEST_BATCH, "CNTK takes at most %d sequences" % LARGEST_BATCH)
    names = ["forward", "reverse"] if name == "bidirectional" else [name]
    stored, activations = _stored_inputs(node, len(names), size), _activations(node, len(names))

    results = []
    for direction, each in enumerate(names):
        attributes = dict(activations[direction], direction=each, hidden_size=size)
        runs = [
            _one_run(node, stored, direction, sample, attributes) for sample in range(batch or 1)
        ]
        results.append(node.add("Concat", *runs, axis=2) if runs[1:] else runs[0])
    if node.graph.used.intersection(node.outputs[1:2]):
        last = [_last_step(node, result, each) for result, each in zip(results, names)]
        node.graph.rename(node.add("Concat", *last, axis=0), node.outputs.pop(1))
    node.outputs[0] = node.outputs[0] or node.graph.new_name()
    return node.become(node.add("Concat", *results, axis=1) if results[1:] else results[0])
