"""Which nodes look along a time axis. BrainScript and CNTK 2.0 gave one to every input."""

from cntk_env.models.network import DELAYS, Function, Network, output_uid
from cntk_env.models.signature import Facts

ALONG_TIME = {*DELAYS, "OptimizedRNNStack", "Where", "PackedIndex", "GatherPacked", "ScatterPacked"}
ALONG_TIME |= {"UnpackSequenceOp", "ToSequenceOp", "ToSequenceLikeOp", "ConvolutionSequenceShape"}
ALONG_TIME |= {"EditDistanceError", "ForwardBackward", "CosDistanceWithNegativeSamples"}


def _axes(network: Network, facts: dict[str, Facts], function: Function) -> list[list[str]]:
    """Gives the dynamic axes of its result, and then those of its operands that have any."""
    operands = (facts[uid]["axes"] for uid in network.operands(function) if uid in facts)
    return [facts[output_uid(function.uid)]["axes"], *filter(None, operands)]


def takes_each_step_alone(network: Network, facts: dict[str, Facts], function: Function) -> bool:
    """Tells whether the steps of all its sequences can be taken as one long batch."""
    result, *operands = _axes(network, facts, function)
    is_uniform = len(result) == 2 and all(axes == result for axes in operands)
    return is_uniform and function.op not in {*ALONG_TIME, "ReconcileDynamicAxis"}


def users(network: Network, facts: dict[str, Facts]) -> dict[str, Function]:
    """Gives a node for each time axis that is used. A sum over the whole batch does not count."""
    found: dict[str, Function] = {}
    for function in network.primitives:
        every = _axes(network, facts, function)
        times = {axis for axes in every for axis in axes[1:]}
        if function.op in ALONG_TIME or len(every[0]) == 1 or len(times) > 1:
            found = dict.fromkeys(times, function) | found
    return found


def unused(network: Network, facts: dict[str, Facts], inputs: list[Facts]) -> set[str]:
    return {axis for each in inputs for axis in each["axes"][1:]} - users(network, facts).keys()
