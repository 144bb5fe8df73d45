"""A padded convolution along sequences puts its windows where each sequence alone would have them.

runtime/native/takeovers/sequential_convolution.cpp does the same in CNTK, and says why.
"""

from cntk_env.models.convert.call import Call
from cntk_env.models.convert.sequences import shifting_window
from cntk_env.models.convert.to_onnx.builder import Builder
from cntk_env.models.convert.to_onnx.graph import Dim, Size


def with_own_windows(graph: Builder, unpacking: Call, steps: str) -> str:
    """Moves each of the unpacked sequences by a few steps, where that is needed."""
    (x,), window = unpacking.inputs, shifting_window(unpacking.network, unpacking.function)
    if not window:
        return steps
    longest, last_steps = graph.size(x, 1), Size(graph, graph.lengths(x)) - 1
    added = (longest + (window.stride - 1)) // window.stride * window.stride - longest
    centres = (last_steps - last_steps // window.stride * window.stride) // 2
    by_sequence = graph.unsqueeze(centres.name, range(1, 2 + x.rank))

    def moved(by: int) -> str:
        rest: list[Dim] = [0] * x.rank
        return graph.pad(steps, [0, by, *rest, 0, added - by, *rest])

    latest = (window.stride - 1) // 2
    result = moved(0)
    for centre in range(latest):
        result = graph.op(
            "Where", graph.op("Equal", by_sequence, centre), moved(latest - centre), result
        )
    return result
