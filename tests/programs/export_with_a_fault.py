"""export_with_a_fault.py LIBRARIES ROOT PYTHON FAULT FILE: exports with a converter that is wrong.

Each fault is one that a weaker proof would let pass.
"""

import runpy
import sys
from dataclasses import replace
from pathlib import Path

libraries, root, python, fault, file = sys.argv[1:]
sys.path[:0] = [libraries, root]

from cntk_env.models.convert.to_onnx import ops_elementwise, translator  # noqa: E402
from cntk_env.models.convert.to_onnx.builder import RULES, Builder  # noqa: E402


def with_operand(op, change):
    right = RULES.table[op]

    def wrong(graph, call):
        (x,) = call.inputs
        return right(graph, replace(call, inputs=[replace(x, name=change(graph, x.name))]))

    RULES.table[op] = wrong


if fault == "ignores the lengths":
    Builder.lengths = lambda graph, x: graph.op("Expand", graph.size(x, 1).name, [graph.size(x, 0)])
elif fault == "has a coarse sigmoid":
    ops_elementwise.feeds_only_layers = lambda *_: True
elif fault == "clips large numbers":
    with_operand("ReduceElements", lambda graph, x: graph.op("Min", x, 100.0))
elif fault == "mixes a batch of five":
    with_operand(
        "Tanh",
        lambda graph, x: graph.op(
            "Gather", x, graph.op("Mod", graph.count_to(graph.size(x, 0)), 4)
        ),
    )
elif fault == "is wrong where a later node hides it":
    with_operand("ReduceElements", lambda graph, x: graph.op("Max", x, -20.0))

sys.argv[1:] = [libraries, root, python, str(Path(file).parent), ".onnx", Path(file).name]
runpy.run_path(str(Path(__file__).with_name("export_many.py")))
