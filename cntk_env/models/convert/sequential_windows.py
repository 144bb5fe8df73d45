"""A padded convolution along sequences puts its windows where each sequence alone would have them.

runtime/native/takeovers/sequential_convolution.cpp does the same in CNTK, and says why.
"""

from cntk_env.models.convert.builder import Builder
from cntk_env.models.convert.call import Call
from cntk_env.models.convert.graph import Dim, Size
from cntk_env.models.convert.sliding import windows
from cntk_env.models.network import Function, Network, output_uid

ON_THE_WAY = {"TransposeAxes", "Reshape", "Convolution"}


def _lengths_of_the_result(network: Network, unpacking: Function) -> Function | None:
    """If a sequential convolution is what unpacks, this gives its ConvolutionSequenceShape."""
    function: Function | None = unpacking
    while function is unpacking or (function and function.op in ON_THE_WAY):
        function, *others = network.users.get(output_uid(function.uid)) or [None]
        if others:
            return None
    for operation in ("ToSequenceOp", "StopGradient"):
        if not function or function.op != operation:
            return None
        function = network.maker(network.operands(function)[-1])
    return function if function and function.op == "ConvolutionSequenceShape" else None


def with_own_windows(graph: Builder, unpacking: Call, steps: str) -> str:
    """Moves each of the unpacked sequences by a few steps, where that is needed."""
    (x,), shape = unpacking.inputs, _lengths_of_the_result(unpacking.network, unpacking.function)
    if not shape:
        return steps
    kernel = shape.attributes["kernelShape"]
    window = windows(shape.attributes, kernel, len(kernel))[1]
    if window.stride < 3 or not window.is_padded:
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
