"""An ONNX model loads and is right, or is refused with the reason.

CNTK's importer reads every file as if it were of operator set 9, passes over what it does not know,
and trusts every shape. So the file is checked first. If a node has to be said in another form, CNTK
gets a temporary copy.
"""

import os
import shutil
import tempfile

import cntk

from . import (  # importing a module with rules registers them
    advice,
    onnx_arithmetic,
    onnx_file,
    onnx_layout,
    onnx_recurrences,
    onnx_windows,
)
from .onnx_file import Refusal
from .onnx_graph import Graph, size_of

MYPY = False
if MYPY:
    from typing import Any, List

ADVICE = "Run the model with onnxruntime, which knows all of ONNX."
HAS_THE_CHECKED_IMPORTER = cntk.__version__.startswith("2.7")


def _load_copy(read, graph, nodes, outputs):
    # type: (Any, Graph, List[Any], List[str]) -> Any
    folder = tempfile.mkdtemp(prefix="cntk-onnx-")
    try:
        return read(onnx_file.write(folder, graph, nodes, outputs))
    finally:
        shutil.rmtree(folder)


def _require_shape(variable, shape):
    # type: (Any, List[Any]) -> None
    found = [None if size < 0 else size for size in variable.shape]
    fits = [one == other or None in (one, other) for one, other in zip(found, shape)]
    if not (len(found) == len(shape) and all(fits)) and not size_of(found) == size_of(shape) == 1:
        raise Refusal("it would give the shape %s for %s" % (found, shape))


def _first_failure(read, graph, error):
    # type: (Any, Graph, Exception) -> Refusal
    """CNTK's errors do not name the node, so ever shorter starts of the graph are tried."""
    good, bad = 0, len(graph.nodes)
    while bad - good > 1:
        middle = (good + bad) // 2
        name = graph.nodes[middle - 1].outputs[0]
        try:
            start = _load_copy(read, graph, graph.nodes[:middle], [name])
            _require_shape(start.outputs[0], graph.shapes[name])
            good = middle
        except (RuntimeError, ValueError) as earlier:
            bad, error = middle, earlier
    origin = (graph.origins + graph.origins[-1:] * bad + ["its output"])[bad - 1]
    return Refusal("%s is refused by CNTK: %s" % (origin, advice.first_line(error).rstrip(". ")))


def _load_in_order(read, graph):
    # type: (Any, Graph) -> Any
    """CNTK gives several outputs in the order of their addresses, so each gets a label."""
    labels = [graph.new_name() for _ in graph.outputs]
    for name, label in zip(graph.outputs, labels):
        graph.rename(name, label)
        graph.nodes[-1].name = label
    found = {each.name: each for each in _load_copy(read, graph, graph.nodes, labels).outputs}
    return cntk.combine([found[label].owner.inputs[0] for label in labels])


def _load_checked(read, name, graph):
    # type: (Any, str, Graph) -> Any
    """A pipe can be read only once, so CNTK gets a copy of that too."""
    try:
        if not graph.nodes or graph.outputs != graph.nodes[-1].outputs:
            model = _load_in_order(read, graph)
        elif graph.outputs[1:] or graph.is_changed or not os.path.isfile(name):
            model = _load_copy(read, graph, graph.nodes, graph.outputs)
        else:
            model = read(name)
        for variable, output in zip(model.outputs, graph.outputs):
            _require_shape(variable, graph.shapes[output])
        return model
    except (RuntimeError, ValueError) as error:
        failure = error
    raise _first_failure(read, graph, failure)


def _suits_the_earlier_importer(graph):
    # type: (Graph) -> bool
    """That of CNTK 2.5.1 takes every first axis for a batch, and is right only by chance."""
    return bool(
        cntk.__version__.startswith("2.6") and not graph.is_changed and not graph.outputs[1:]
    )


def load(read, name):
    # type: (Any, str) -> Any
    if not os.path.exists(name):  # CNTK's own error says so
        return read(name)
    model = onnx_file.Model(name)
    try:
        if HAS_THE_CHECKED_IMPORTER:
            return _load_checked(read, name, Graph(model))
        if not model.is_by_cntk and not _suits_the_earlier_importer(Graph(model)):
            raise Refusal("this model needs CNTK 2.7, whose importer is mended")
        return read(name)
    except Refusal as refusal:
        reason = refusal.args[0]
    raise RuntimeError("%s. %s" % (reason, ADVICE))
