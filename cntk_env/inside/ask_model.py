"""Asks CNTK about the model in a file. The last line printed is the answer, in JSON.

ask_model.py describe MODEL         the inputs and outputs, and the shape of every value
ask_model.py save MODEL NEW         writes it again, in the format of this CNTK
ask_model.py evaluate MODEL NAME... NAME.in.npz has the inputs, and NAME.out.npz gets the outputs
"""

import json
import sys
import threading
import warnings

import cntk
import numpy
from scipy import sparse

MYPY = False
if MYPY:
    from typing import Any, Dict, List


def facts(variable):
    # type: (Any) -> Dict[str, Any]
    return {
        "uid": variable.uid,
        "name": variable.name,
        "shape": [None if size < 0 else size for size in variable.shape],
        "axes": [axis.name for axis in variable.dynamic_axes],
        "dtype": numpy.dtype(variable.dtype).name,
        "is_sparse": variable.is_sparse,
    }


def describe(path):
    # type: (str) -> Dict[str, Any]
    model = cntk.load_model(path)
    values = {}  # type: Dict[str, Any]
    seen, waiting = set(), [model.root_function]
    while waiting:
        function = waiting.pop()
        if function.uid in seen:
            continue
        seen.add(function.uid)
        values.update((output.uid, facts(output)) for output in function.outputs)
        waiting += [each.owner for each in function.inputs if each.is_output]
        waiting += [function.block_root] if function.is_block else []
    inputs, outputs = (list(map(facts, each)) for each in (model.arguments, model.outputs))
    return {"inputs": inputs, "outputs": outputs, "values": values}


def save(path, new_path):
    # type: (str, str) -> Dict[str, Any]
    cntk.load_model(path).save(new_path)
    return {"saved": new_path}


def as_input(variable, array):
    # type: (Any, Any) -> Any
    array, is_sequence = array.astype(variable.dtype), len(variable.dynamic_axes) == 2
    if variable.is_sparse and len(variable.shape) == 1 and variable.dynamic_axes:
        return list(map(sparse.csr_matrix, array)) if is_sequence else sparse.csr_matrix(array)
    return list(array) if is_sequence else array


def as_array(variable, value):
    # type: (Any, Any) -> Any
    """Sequences are padded with zeros to the longest."""
    if sparse.issparse(value):
        return value.toarray().reshape((-1,) * bool(variable.dynamic_axes) + variable.shape)
    if len(variable.dynamic_axes) < 2:
        return numpy.asarray(value)
    items = [as_array(variable, x) if sparse.issparse(x) else numpy.asarray(x) for x in value]
    longest = max(items, key=len)
    padded = numpy.zeros((len(items),) + longest.shape, longest.dtype)
    for row, item in zip(padded, items):
        row[: len(item)] = item.reshape((len(item),) + longest.shape[1:])
    return padded


def evaluate(path, *names):
    # type: (str, str) -> Dict[str, Any]
    model, errors = None, {}
    for name in names:
        model, given = model or cntk.load_model(path), numpy.load(name + ".in.npz")
        try:
            data = {each: as_input(each, given[each.uid]) for each in model.arguments}
            found = model.forward(data, model.outputs)[1]
            numpy.savez(name + ".out.npz", *[as_array(x, found[x]) for x in model.outputs])
        except (RuntimeError, ValueError) as error:
            errors[name] = str(error).split("\n")[0]
        # A network that has run does not always recover, or notice that a free size has changed.
        if name in errors or any(min(each.shape + (0,)) < 0 for each in model.arguments):
            model = None
    return {"errors": errors}


def main(action, *arguments):
    # type: (str, str) -> None
    warnings.simplefilter("ignore")
    cntk.try_set_default_device(cntk.cpu())
    actions = {"describe": describe, "save": save, "evaluate": evaluate}  # type: Dict[str, Any]
    print("\n" + json.dumps(actions[action](*arguments)))


if __name__ == "__main__":
    threading.stack_size(512 << 20)  # CNTK walks a graph by recursion
    threading.Thread(target=main, args=sys.argv[1:]).start()
