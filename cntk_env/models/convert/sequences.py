"""Recognises what CNTK's functions for sequences are built from."""

from cntk_env.models.convert.arrays import holds_only
from cntk_env.models.convert.interface import Interface
from cntk_env.models.convert.sliding import Window, windows
from cntk_env.models.network import DELAYS, Function, Network, output_uid

ON_THE_WAY = {"TransposeAxes", "Reshape", "Convolution"}


def end_marked_by(network: Network, uid: str) -> str | None:
    """Says "first" or "last" if these are the steps that sequence.first or sequence.last picks.

    Those delay a sequence of zeros by one step, so that one end of it gets the initial state, 1.
    """
    function = network.maker(uid)
    for op, operand in (("PackedIndex", 1), ("Where", 0)):
        if function and function.op == op:
            function = network.maker(network.operands(function)[operand])
    if not function or function.op not in DELAYS or function.attributes["offset"] != 1:
        return None
    sequence, state = network.operands(function)
    repeated = network.maker(sequence)
    if not repeated or repeated.op != "ReconcileDynamicAxis":
        return None
    zero, one = network.array(network.operands(repeated)[0]), network.array(state)
    if not (holds_only(zero, 0) and holds_only(one, 1)):
        return None
    return "first" if function.op == "PastValue" else "last"


def picks_the_end(network: Network, user: Function, uid: str, goes_back: bool) -> bool:
    """Tells whether it is part of sequence.last, or going back of sequence.first."""
    if user.op == "ReconcileDynamicAxis":  # which may take only the length from it
        return network.operands(user)[0] != uid
    if user.op != "GatherPacked":
        return False
    return end_marked_by(network, network.operands(user)[1]) == ("first" if goes_back else "last")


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


def shifting_window(network: Network, unpacking: Function) -> Window | None:
    """Gives the window of a sequential convolution whose places depend on a sequence's length."""
    if not (shape := _lengths_of_the_result(network, unpacking)):
        return None
    kernel = shape.attributes["kernelShape"]
    window = windows(shape.attributes, kernel, len(kernel))[1]
    return window if window.stride >= 3 and window.is_padded else None


def sees_the_padding(network: Network, interface: Interface) -> bool:
    """CNTK pads a batch to its longest sequence and no further, and some nodes can tell."""
    return any(
        each.op == "UnpackSequenceOp"
        or (each.op == "Where" and interface.time_of(output_uid(each.uid)))
        for each in network.primitives
    )
