"""Asks CNTK about the model in a file. The last line printed is the answer, in JSON.

ask_model.py describe MODEL         the inputs and outputs, and the shape of every value
ask_model.py save MODEL NEW         writes it again, in the format of this CNTK
ask_model.py evaluate MODEL NAME... computes the values or the gradients that wanted.json lists.
                                    NAME.in.npz has the inputs. NAME.out.npz gets the answers, or
                                    NAME.refused the reason
"""

import json
import os
import sys
import threading
import warnings

import cntk
import numpy
from scipy import sparse

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Tuple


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


def values_in(model):
    # type: (Any) -> Dict[str, Any]
    """Gives the output of every function by its uid, those inside blocks too."""
    values = {}  # type: Dict[str, Any]
    seen, waiting = set(), [model.root_function]
    while waiting:
        function = waiting.pop()
        if function.uid in seen:
            continue
        seen.add(function.uid)
        values.update((output.uid, output) for output in function.outputs)
        waiting += [each.owner for each in function.inputs if each.is_output]
        waiting += [function.block_root] if function.is_block else []
    return values


def describe(path):
    # type: (str) -> Dict[str, Any]
    model = cntk.load_model(path)
    values = {uid: facts(value) for uid, value in values_in(model).items()}
    inputs, outputs = (list(map(facts, each)) for each in (model.arguments, model.outputs))
    return {"inputs": inputs, "outputs": outputs, "values": values}


def save(path, new_path):
    # type: (str, str) -> Dict[str, Any]
    cntk.load_model(path).save(new_path)
    return {"saved": new_path}


def as_rows(variable, array):
    # type: (Any, Any) -> Any
    """The array is one sequence, or a batch of samples. Integers are the places of one-hot rows."""
    is_sparse = variable.is_sparse and len(variable.shape) == 1 and variable.dynamic_axes
    if array.dtype.kind != "i":
        array = array.astype(variable.dtype)
        return sparse.csr_matrix(array) if is_sparse else array
    (rows,), classes = numpy.nonzero(array.ravel() >= 0), variable.shape[-1]
    ones = numpy.ones(len(rows), variable.dtype)
    matrix = sparse.csr_matrix((ones, (rows, array.ravel()[rows])), (array.size, classes))
    return matrix if is_sparse else matrix.toarray().reshape(array.shape + (classes,))


def as_input(variable, given):
    # type: (Any, Any) -> Any
    array = given[variable.uid]
    if len(variable.dynamic_axes) < 2:
        return as_rows(variable, array)
    lengths = given.get(variable.uid + ".lengths", [None] * len(array))
    return [as_rows(variable, item[:length]) for item, length in zip(array, lengths)]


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


def load_for(path, uids):
    # type: (str, List[str]) -> Tuple[Any, List[Any]]
    """Gives a function that computes those values, and the values."""
    model = cntk.load_model(path)  # which must live until the other function holds its nodes
    values = values_in(model)
    values.update((each.uid, each) for each in model.outputs)
    wanted = [values[uid] for uid in uids]
    return cntk.combine(wanted), wanted


def gradients(outputs, uids, data):
    # type: (List[Any], List[str], Dict[Any, Any]) -> List[Any]
    """Gives those of the sum of the outputs' sines, for some parameters and inputs."""
    parts = [cntk.reduce_sum(cntk.sin(each), cntk.Axis.all_axes()) for each in outputs]
    total = sum(parts[1:], parts[0])
    state = total.forward({x: data[x] for x in total.arguments}, [total.output], {total.output})[0]
    wanted = {each for each in total.inputs if each.uid in uids}
    root = {total.output: numpy.ones(total.shape)}
    found = {x.uid: as_array(x, y) for x, y in total.backward(state, root, wanted).items()}
    return [found.get(uid, 0.0) for uid in uids]


def evaluate(path, *names):
    # type: (str, str) -> Dict[str, Any]
    with open("wanted.json") as stream:
        uids, differentiated = json.load(stream)
    model, wanted = None, []  # type: Any, List[Any]
    for name in names:
        if model is None:
            model, wanted = load_for(path, differentiated or uids)
        given = dict(numpy.load(name + ".in.npz"))
        try:
            data = {each: as_input(each, given) for each in model.arguments}
            if differentiated:
                answers, model = gradients(wanted, uids, data), None  # it has trained
            else:
                found = model.forward(data, wanted)[1]
                answers = [as_array(each, found[each]) for each in wanted]
            numpy.savez("draft.npz", *answers)
            os.rename("draft.npz", name + ".out.npz")
        except (RuntimeError, ValueError) as error:
            with open(name + ".refused", "wb") as refusal:
                refusal.write(str(error).split("\n")[0].encode("ascii", "replace"))
            model = None  # it does not always recover
        if model is not None and any(min(each.shape + (0,)) < 0 for each in model.arguments):
            model = None  # nor does it always notice that a free size has changed
    return {"evaluated": len(names)}


def main(action, *arguments):
    # type: (str, str) -> None
    warnings.simplefilter("ignore")
    cntk.try_set_default_device(cntk.cpu())
    if "cntk._guards.blocks" in sys.modules:  # we ask about the file's own nodes
        sys.modules["cntk._guards.blocks"].stop_mending()
    actions = {"describe": describe, "save": save, "evaluate": evaluate}  # type: Dict[str, Any]
    print("\n" + json.dumps(actions[action](*arguments)))


if __name__ == "__main__":
    threading.stack_size((255 if os.name == "nt" else 512) << 20)  # CNTK walks a graph by recursion
    threading.Thread(target=main, args=sys.argv[1:]).start()
