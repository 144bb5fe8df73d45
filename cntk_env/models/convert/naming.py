"""What a viewer of the ONNX file shows for CNTK's layers and weights."""

from collections import Counter

from cntk_env.models.network import Function, Network


def _title(layer: Function) -> str:
    return layer.name or layer.uid.replace("Block", layer.layer.replace("::", ""), 1)


def of_primitives(network: Network) -> dict[Function, str]:
    """Each goes by the outermost layer that holds it."""
    titles: dict[Function, str] = {}
    for layer in network.layers:
        inside = [layer]
        for function in inside:  # which grows meanwhile
            titles[function] = _title(layer)
            if function.inner_root:
                outputs = network.outputs_of(network.functions[function.inner_root])
                inside += network.reached(outputs, enter_blocks=False)
    return titles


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
