"""Translates a whole network."""

from dataclasses import replace
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.models.convert import ordering
from cntk_env.models.convert.builder import Node
from cntk_env.models.convert.call import Unsupported
from cntk_env.models.convert.loops import Loop
from cntk_env.models.convert.translator import Translator
from cntk_env.models.network import Network
from cntk_env.models.signature import Facts


def translate(network: Network, described: Any, inputs: list[Facts]) -> Translator:
    translator = Translator(network, described)
    for facts, shown in zip(described["inputs"], inputs, strict=True):
        value = replace(translator.expected(facts["uid"]), name=shown["name"])
        if value.dtype != facts["dtype"]:
            value = replace(value, name=translator.graph.cast(value, value.dtype))
        translator.values[facts["uid"]] = value

    for group in ordering.in_order(network):
        try:
            if ordering.is_loop(network, group):
                Loop(translator, group).translate()
            else:
                translator.translate(group[0])
        except Unsupported as reason:
            raise CntkEnvError(f"{group[0]} cannot be exported: {reason}") from None
    return translator


def add_output(translator: Translator, uid: str, name: str, dtype: str) -> None:
    graph, value = translator.graph, translator.value(translator.network.resolve(uid))
    graph.label, graph.dtype = uid, value.dtype
    result = graph.padded(value, 0)
    graph.nodes.append(
        Node(
            "Identity", [result if dtype == value.dtype else graph.cast(result, dtype)], [name], {}
        )
    )
