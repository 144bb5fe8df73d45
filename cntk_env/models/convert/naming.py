"""What a viewer of the ONNX file shows for CNTK's layers and weights."""

from collections import Counter

from cntk_env.models.network import Function, Network


def _title(layer: Function) -> str:
    return layer.name or layer.uid.replace("Block", layer.layer.replace("::", ""), 1)


def of_primitives(network: Network) -> dict[Function, str]:
    """Each goes by the outermost layer that holds it."""
    return {each: _title(x) for x in network.layers for each in network.with_insides([x])}


def of_weights(network: Network) -> dict[str, str]:
    """A name that several have, as W and b, gets that of its layer in front."""
    names = {uid: each.get("name") for uid, each in network.variables.items() if "value" in each}
    counts = Counter(names.values())
    owners = {uid: layer for layer in network.layers[::-1] for uid in layer.entry["inputs"]}
    return {
        uid: f"{_title(owners[uid])}.{name}"
        if name and counts[name] > 1 and uid in owners
        else name or uid
        for uid, name in names.items()
    }
