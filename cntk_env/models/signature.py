"""A model's inputs and outputs, as they are shown to users and named in ONNX."""

from collections.abc import Iterable
from typing import Any

Facts = dict[str, Any]  # of one value, as inside/ask_model.py gives them


def _unique(wanted: str, taken: set[str]) -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name)
    return name


def signature(inputs: list[Facts], outputs: Iterable[Facts]) -> tuple[list[Facts], list[Facts]]:
    """What has no name goes by its uid. Each size that can vary gets a name too."""
    names: set[str] = set()
    sizes = {"batch"}
    times: dict[str, str] = {}

    def described(facts: Facts) -> Facts:
        for axis in facts["axes"][1:]:
            times[axis] = times.get(axis) or _unique("time", sizes)
        dynamic = ["batch"][: len(facts["axes"])] + [times[axis] for axis in facts["axes"][1:]]
        shape = facts["shape"] and [size or _unique("free", sizes) for size in facts["shape"]]
        name = _unique(facts["name"] or facts["uid"], names)
        whole = None if shape is None else dynamic + shape
        return {
            "name": name,
            "shape": whole,
            "dtype": facts["dtype"],
            "is_sparse": facts["is_sparse"],
        }

    return [*map(described, inputs)], [*map(described, outputs)]


def lines(title: str, values: list[Facts]) -> list[str]:
    def line(value: Facts) -> str:
        shape = "" if value["shape"] is None else f"[{', '.join(map(str, value['shape']))}]"
        words = [
            value["name"],
            value["dtype"],
            shape,
            "sparse in CNTK" if value["is_sparse"] else "",
        ]
        return "  " + " ".join(filter(None, words))

    return [f"{title}:", *map(line, values)]
