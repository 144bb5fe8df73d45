"""cuDNN's recurrent networks, as ONNX's own."""

from dataclasses import replace
from typing import Any

from cntk_env.models.convert.call import Call, Unsupported, Value
from cntk_env.models.convert.cudnn_weights import GATES, pieces
from cntk_env.models.convert.to_onnx.builder import Builder, translates

# For each of ONNX's gates, which of cuDNN's it is.
CELLS: dict[str, tuple[str, list[int], dict[str, Any]]] = {
    "lstm": ("LSTM", [0, 3, 1, 2], {}),
    "gru": ("GRU", [1, 0, 2], {"linear_before_reset": 1}),
    "rnnTanh": ("RNN", [0], {}),
    "rnnReLU": ("RNN", [0], {}),
}


def recurrent(
    graph: Builder, op: str, x: Value, weights: list[Any], states: list[str], **options: Any
) -> list[str]:
    """Returns the outputs, with the directions side by side, and then the final states."""
    lengths = graph.cast(x.lengths, "int32") if x.lengths else ""
    by_time = graph.op("Transpose", x, perm=[1, 0, 2])
    outputs, *finals = graph.ops(
        op, 3 if op == "LSTM" else 2, by_time, *weights, lengths, *states, **options
    )
    if options["direction"] == "bidirectional":
        outputs = graph.reshape(graph.op("Transpose", outputs, perm=[0, 2, 1, 3]), 2, [-1])
    else:
        outputs = graph.squeeze(outputs, [1])
    return [graph.op("Transpose", outputs, perm=[1, 0, 2]), *finals]


@translates("OptimizedRNNStack")
def stack(graph: Builder, call: Call) -> str:
    (x, packed), cell, hidden = call.inputs, call["recurrentOp"], int(call["hiddenSize"])
    if x.lead != 2:
        raise Unsupported("its operand is no sequence")
    op, order, options = CELLS[cell]
    flat = graph.flat(packed)

    def piece(start: int, columns: int) -> str:
        size = GATES[cell] * hidden * columns
        gates = graph.reshape(graph.slice(flat, 0, start, start + size), 0, [GATES[cell], -1])
        return graph.reshape(graph.op("Gather", gates, order), 0, [1, -1, columns])

    for ways in pieces(call.function.attributes, x.shape[0] or 0):
        matrices, loops, first, second = (
            graph.op("Concat", *(piece(*way[number]) for way in ways), axis=0)
            for number in range(4)
        )
        biases = graph.squeeze(graph.op("Concat", first, second, axis=1), [2])
        settings = options | {"direction": "bidirectional" if ways[1:] else "forward"}
        settings |= {"activations": ["Relu"] * len(ways)} if cell == "rnnReLU" else {}
        name = recurrent(
            graph, op, x, [matrices, loops, biases], [], hidden_size=hidden, **settings
        )[0]
        x = replace(x, name=name)
    return x.name
