"""What CNTK's layers and weights are called in an exported file."""

from collections import Counter

from cntk_env.models.network import Function, Network


def _title(layer: Function) -> str:
    return layer.name or layer.uid.replace("Block", layer.layer.replace("::", ""), 1)


def holders(network: Network) -> dict[Function, Function]:
    """Gives for each function the outermost layer that holds it."""
    return {each: layer for layer in network.layers for each in network.with_insides([layer])}


def of_primitives(network: Network) -> dict[Function, str]:
    return {each: _title(layer) for each, layer in holders(network).items()}


def given_names(network: Network) -> dict[Function, str]:
    """Gives each the name that its author gave to it, or else to the nearest block around it."""
    found = dict.fromkeys(network.functions.values(), "")
    for function in reversed(network.functions.values()):  # a block comes after all that it holds
        found |= dict.fromkeys(
            network.with_insides([function]) if function.name else (), function.name
        )
    return found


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
