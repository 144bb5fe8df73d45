"""Finds what a file to ship can do without: a loss, an unused time axis, one-hot rows."""

from dataclasses import dataclass

from cntk_env.errors import CntkEnvError
from cntk_env.models import pruning, time_axes
from cntk_env.models.network import INPUT, PARAMETER, Function, Network
from cntk_env.models.signature import Facts

LOSSES = {"CrossEntropyWithSoftmax", "ClassificationError", "SquaredError", "Logistic", "NDCG"}
LOSSES |= {"BinaryCrossEntropy", "WeightedBinaryCrossEntropy", "LambdaRank", "EditDistanceError"}
TRAINERS_SUMS = ("aggregateLoss", "aggregateEvalMetric")  # a checkpoint has these outputs


@dataclass(frozen=True)
class Lean:
    outputs: list[str]  # the names of those to keep; none if there is no loss to drop
    inputs: list[str]  # the uids of those that stay
    one_hot_inputs: list[str]
    has_unused_time: bool


def _losses(network: Network) -> list[Function]:
    sums = [layer for layer in network.layers if layer.name in TRAINERS_SUMS]
    summed = {network.maker(uid) for layer in sums for uid in layer.entry["inputs"]}
    return [x for x in network.layers if x.layer in LOSSES or x in sums or x in summed]


def _sources(network: Network, uids: list[str], kind: int) -> set[str]:
    """Gives the variables of that kind which those values are computed from."""
    read = {uid for function in network.reached(uids) for uid in network.operands(function)}
    return {each["uid"] for each in network.of_kind(kind)} & {*read, *uids}


def _scored(network: Network, loss: Function) -> list[str]:
    """Gives what the loss compares with the labels."""
    return [uid for uid in loss.entry["inputs"] if _sources(network, [uid], PARAMETER)]


def _labels(network: Network, loss: Function) -> set[str]:
    scored = _scored(network, loss)
    every = _sources(network, loss.entry["inputs"], INPUT) if scored else set()
    return every - _sources(network, scored, INPUT)


def predictions(network: Network, facts: dict[str, Facts]) -> list[str]:
    """Gives the outputs that are no loss or metric. Any metric reads the labels."""
    losses = set(_losses(network))
    labels = {uid for loss in losses for uid in _labels(network, loss)}
    return [
        uid
        for uid in network.outputs
        if losses.isdisjoint(network.reached([uid], enter_blocks=False))
        and labels.isdisjoint(_sources(network, [uid], INPUT))
        and (facts[uid]["axes"] or not losses)
    ]


def _name_for(network: Network, uid: str) -> str:
    """Gives the plainest name that --outputs takes for it."""
    maker = network.maker(uid)
    printed = [name for name, each in pruning.printed_names(network).items() if each == uid]
    for name in [*printed, maker.name if maker else ""]:
        try:
            if not name.startswith("-") and pruning.find_nodes(network, [name]) == [uid]:
                return name
        except CntkEnvError:  # several nodes have that name, or this one has none
            continue
    return uid


def _is_one_hot(network: Network, facts: Facts) -> bool:
    users = [layer.layer for layer in network.layers if facts["uid"] in layer.entry["inputs"]]
    is_vector = len(facts["shape"]) == 1 and (facts["shape"][0] or 0) > 1
    return is_vector and (facts["is_sparse"] or "Embedding" in users)


def leanest(whole: Network, network: Network, facts: dict[str, Facts]) -> Lean:
    """The network is the part of the whole one that is being exported."""
    wanted, names = predictions(network, facts) or _scored(network, _losses(network)[0]), []
    if wanted and wanted != network.outputs:
        network, names = pruning.pruned(network, wanted), [_name_for(whole, x) for x in wanted]
    inputs = [facts[each["uid"]] for each in network.of_kind(INPUT)]
    one_hot = [each["uid"] for each in inputs if _is_one_hot(network, each)]
    return Lean(
        names,
        [each["uid"] for each in inputs],
        one_hot,
        bool(time_axes.unused(network, facts, inputs)),
    )
