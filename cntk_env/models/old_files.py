"""Mends what real files hold that CNTK loads but cannot evaluate. The file stays as it is."""

from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.models.dictionary import DTYPES, FLOAT32, Axis, Count, dynamic_axes
from cntk_env.models.network import INPUT, PARAMETER, PLACEHOLDER, Network, damage_named

UNKNOWN_SIZE = -2  # the shape of a placeholder that was given none


def _as_input(network: Network, placeholder: dict[str, Any]) -> dict[str, Any]:
    """Programs in C# often saved a model before they had given it its input."""
    if UNKNOWN_SIZE in placeholder["shape"]:
        name = placeholder.get("name") or placeholder["uid"]
        raise CntkEnvError(f"the model's input {name} is a placeholder with no shape")
    types = [each["data_type"] for each in (placeholder, *network.of_kind(PARAMETER))]
    data_type = next((code for code in types if code in DTYPES), FLOAT32)
    axes: list[Axis] = placeholder["dynamic_axis"]
    if not all(axis.is_dynamic for axis in axes):  # they are unknown
        axes = dynamic_axes(["defaultBatchAxis"])
    return placeholder | {"kind": Count(INPUT), "data_type": Count(data_type), "dynamic_axis": axes}


@damage_named()
def mended(network: Network) -> Network:
    """Returns the network itself if it needs nothing."""
    used = {uid for layer in network.layers for uid in layer.entry["inputs"]}
    inputs = [
        _as_input(network, each)
        for each in network.of_kind(PLACEHOLDER)
        if each["uid"] in used and not network.maker(each["uid"])
    ]
    network = network.with_variables({each["uid"]: each for each in inputs})
    # CNTK gives the count of a V1 batch normalisation the uid of the node itself.
    doubled = network.variables.keys() & network.functions.keys()
    return network.with_variables(
        {uid: network.variables[uid] | {"uid": f"{uid}Count"} for uid in doubled}
    )
