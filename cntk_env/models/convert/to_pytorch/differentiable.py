"""Rewrites a network into the one whose gradients CNTK is asked for.

It computes in float64, since in float32 a unit of a large network falls on either side of a ReLU's
kink by chance, which moves the gradients far more than rounding does. It has no dropout and nothing
sparse, and no gradient flows back into a node that has none.
"""

from typing import Any

import numpy

from cntk_env.models.convert.arrays import as_numpy, from_numpy
from cntk_env.models.convert.to_pytorch.builder import shortest
from cntk_env.models.dictionary import DTYPES, FLOAT64, Count
from cntk_env.models.network import CONSTANT, OPERATIONS, PLACEHOLDER, Function, Network, output_uid

# The places of the operands that CNTK refuses a gradient.
HAVE_NO_GRADIENT = {"Hardmax": [0], "OneHotOp": [0], "Where": [0], "Gather": [0], "EyeLikeOp": [0]}
HAVE_NO_GRADIENT |= {"ClassificationError": [0, 1], "ROIPooling": [1], "Unpooling": [1]}
HAVE_NO_GRADIENT |= {"Logistic": [1, 2], "PackedIndex": [0]}
SETTINGS = {"dropoutRate": 0.0, "oneHotOutputSparse": False, "OutputSparse": False}
SETTINGS |= {"newDataType": FLOAT64}


def _variable(entry: dict[str, Any], inputs: list[str]) -> dict[str, Any]:
    entry = entry | {"is_sparse": False}
    if entry["data_type"] in DTYPES:
        entry["data_type"] = Count(FLOAT64)
    if entry["uid"] in inputs or entry["kind"] == PLACEHOLDER:
        entry["needs_gradient"] = True
    if "value" in entry:
        array = as_numpy(entry["value"])
        if array.size == 1 and entry["kind"] == CONSTANT:  # as the module has it in its source
            array = numpy.full(array.shape, shortest(array.ravel()[0]))
        entry["value"] = from_numpy(array.astype("float64"))
    return entry


def _functions(network: Network, function: Function) -> list[dict[str, Any]]:
    attributes, inputs, added = function.attributes, [*function.entry["inputs"]], []
    places = HAVE_NO_GRADIENT.get(function.op, [])
    places = [0] if attributes.get("reductionOpName", "").startswith("Arg") else places
    if function.op == "StopGradient":
        maker = network.maker(network.operands(function)[0])
        places = [0] if maker and maker.op == "Plus" else []
    for place in (place for place in places if place < len(inputs)):
        for op in ("Pass", "StopGradient"):  # CNTK fails if it is a sum whose gradient is stopped
            uid = f"{function.uid}{op}{place}"
            entry = {"version": function.entry["version"], "type": "PrimitiveFunction", "uid": uid}
            entry |= {"op": Count(OPERATIONS.index(op)), "attributes": {}}
            added.append(entry | {"inputs": [inputs[place]]})
            inputs[place] = output_uid(uid)
    settings = {key: type(attributes[key])(x) for key, x in SETTINGS.items() if key in attributes}
    return [*added, function.entry | {"inputs": inputs, "attributes": attributes | settings}]


def for_gradients(network: Network, inputs: list[str]) -> Network:
    """Those inputs get a gradient too."""
    variables = [_variable(each, inputs) for each in network.variables.values()]
    functions = [
        entry for each in network.functions.values() for entry in _functions(network, each)
    ]
    entries = network.entries | {"inputs": variables, "primitive_functions": functions}
    entries.pop("state", None)  # that of the random numbers in training
    return Network(entries)
