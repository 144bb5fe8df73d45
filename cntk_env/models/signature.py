"""A model's inputs and outputs, as they are shown to users and named in ONNX."""

from collections.abc import Iterable
from typing import Any

from cntk_env.models.dictionary import DTYPES
from cntk_env.models.network import INPUT, Network

Facts = dict[str, Any]  # of one value, as inside/ask_model.py gives them


def unique(wanted: str, taken: set[str]) -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name)
    return name


def from_the_file(network: Network) -> dict[str, list[Facts]]:
    """Describes the network without CNTK. The file has the inputs' shapes, but not the outputs'."""

    def facts(uid: str) -> Facts:
        variable = {} if network.maker(uid) else network.variables[uid]
        maker = network.maker(uid)
        shape = [size if size > 0 else None for size in reversed(variable.get("shape", ()))]
        return {
            "uid": uid,
            "name": maker.name if maker else variable.get("name", ""),
            "shape": shape if variable else None,
            "axes": [axis.name for axis in reversed(variable.get("dynamic_axis", ()))],
            "dtype": DTYPES.get(variable.get("data_type", 0)),
            "is_sparse": variable.get("is_sparse", False),
        }

    inputs = [facts(variable["uid"]) for variable in network.of_kind(INPUT)]
    return {"inputs": inputs, "outputs": [*map(facts, network.outputs)]}


def signature(inputs: list[Facts], outputs: Iterable[Facts]) -> tuple[list[Facts], list[Facts]]:
    """What has no name goes by its uid. Each size that can vary gets a name too."""
    names: set[str] = set()
    sizes = {"batch"}
    times: dict[str, str] = {}

    def described(facts: Facts) -> Facts:
        for axis in facts["axes"][1:]:
            times[axis] = times.get(axis) or unique("time", sizes)
        dynamic = ["batch"][: len(facts["axes"])] + [times[axis] for axis in facts["axes"][1:]]
        shape = facts["shape"] and [size or unique("free", sizes) for size in facts["shape"]]
        name = unique(facts["name"] or facts["uid"], names)
        whole = None if shape is None else dynamic + shape
        return {
            "name": name,
            "shape": whole,
            "dtype": facts["dtype"],
            "is_sparse": facts["is_sparse"],
        }

    return [*map(described, inputs)], [*map(described, outputs)]


def lines(title: str, values: list[Facts]) -> list[str]:
    found = [f"{title}:"]
    for value in values:
        shape = "" if value["shape"] is None else f"[{', '.join(map(str, value['shape']))}]"
        remark = "sparse in CNTK" if value["is_sparse"] else ""
        if value.get("classes"):
            remark = f"ids from 0 to {value['classes'] - 1}"
        found.append("  " + " ".join(filter(None, [value["name"], value["dtype"], shape, remark])))
        if value.get("lengths"):
            found.append(f"  {value['lengths']} int64 [batch] optional, for a padded batch")
    return found
