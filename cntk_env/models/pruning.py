"""Cuts a network down to what some of its nodes need."""

import math
from collections.abc import Sequence

from cntk_env.errors import CntkEnvError
from cntk_env.models.dictionary import Count, Shape, dynamic_axes
from cntk_env.models.network import INPUT, OPERATIONS, Network, damage_named, new_variable
from cntk_env.models.signature import Facts, from_the_file, signature

ROOT = "CombinePicked"
LARGEST_SAMPLE = 2**28  # numbers; the proof holds several batches of them
FREE_SIZE = -3


def printed_names(network: Network) -> dict[str, str]:
    """Gives the uid of each output by the name that `model info` and `model export` print."""
    outputs = signature(**from_the_file(network))[1]
    return {shown["name"]: uid for shown, uid in zip(outputs, network.outputs, strict=True)}


def _find(network: Network, name: str) -> list[str]:
    maker = network.maker(name)
    if maker and maker in network.layers and name in network.outputs_of(maker):
        return [name]
    matches = [layer for layer in network.layers if name and name in (layer.name, layer.uid)]
    if len(matches) == 1:
        return network.outputs_of(matches[0])
    if uid := printed_names(network).get(name):
        return [uid]
    if matches:
        uids = ", ".join(layer.uid for layer in matches)
        raise CntkEnvError(f"several nodes are named {name!r}; name one of {uids}")
    is_hidden = any(name in (each.name, each.uid) for each in network.functions.values())
    why = "is inside a layer, and cannot be picked" if is_hidden else "names no node"
    raise CntkEnvError(f"{name!r} {why}; `cntk-env model info` lists the nodes")


def find_nodes(network: Network, names: Sequence[str]) -> list[str]:
    """A name is that of a layer or of an output, or the uid of a layer or of one of its values."""
    return list(dict.fromkeys(uid for name in names for uid in _find(network, name)))


def pruned(network: Network, outputs: list[str]) -> Network:
    kept = set(network.with_insides(network.reached(outputs, enter_blocks=False)))
    functions = [each.entry for each in network.functions.values() if each in kept]
    root = {"version": Count(1), "type": "PrimitiveFunction", "uid": ROOT, "attributes": {}}
    functions.append(root | {"op": Count(OPERATIONS.index("Combine")), "inputs": outputs})
    used = {uid for function in functions for uid in function["inputs"]}
    variables = [each for uid, each in network.variables.items() if uid in used]
    entries = network.entries | {
        "root": ROOT,
        "primitive_functions": functions,
        "inputs": variables,
    }
    entries.pop("state", None)  # that of the random numbers in training
    return Network(entries)


def starting_at(network: Network, nodes: dict[str, Facts]) -> Network:
    """Makes an input of each of those values. What only they needed is left out."""
    inputs = {
        uid: new_variable(
            uid.replace("_Output_", "_Input_"),
            INPUT,
            Shape(size or FREE_SIZE for size in facts["shape"][::-1]),
            facts["dtype"],
            name=facts["name"] or uid,
            dynamic_axis=dynamic_axes(facts["axes"]),
            is_sparse=facts["is_sparse"],
        )
        for uid, facts in nodes.items()
    }
    if both := inputs.keys() & network.outputs:
        raise CntkEnvError(f"{network.maker(min(both))} cannot be both an input and an output")
    cut = pruned(network.with_variables(inputs), network.outputs)
    for uid, variable in inputs.items():
        if variable["uid"] not in cut.variables:
            raise CntkEnvError(f"no output needs {network.maker(uid)}, once --inputs are given")
    return cut


@damage_named()
def picked(network: Network, names: Sequence[str]) -> Network:
    """Returns what is to be exported. With no name, that is the network itself."""
    chosen = pruned(network, find_nodes(network, names)) if names else network
    if layers := chosen.python_layers():
        raise CntkEnvError(
            f"the model has the Python layer {', '.join(layers)}, which is code and cannot be "
            "converted; nothing was imported. --outputs exports the nodes before it"
        )
    for variable in chosen.of_kind(INPUT):
        if (size := math.prod(max(each, 1) for each in variable["shape"])) > LARGEST_SAMPLE:
            raise CntkEnvError(
                f"the input {variable.get('name') or variable['uid']} has {size:,} numbers in one "
                f"sample, and an export can be proved for at most {LARGEST_SAMPLE:,}"
            )
    return chosen
