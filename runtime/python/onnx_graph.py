"""Walks through an ONNX model, and has each node checked by the rule for its operator.

A rule gives the shape of its node's result. It refuses what CNTK would get wrong, or says the same
in a form that CNTK gets right. An attribute or an input that it does not ask for is refused.
"""

import functools
from operator import mul

import numpy

from .onnx_file import CNTKS_OPERATOR_SET, ML_DOMAIN, TYPE_CODES, Refusal, Tensor

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Set

NEWEST_OPERATOR_SET = 25  # the rules have been held against the specification up to it
MOST_ELEMENTS = 2**31 - 1
TYPE_NAMES = "float16, float32, float64, int32, int64 and bool"
RULES = {}  # type: Dict[str, Any]


def rule(operators, fewest=1, most=None):
    # type: (str, int, Any) -> Callable[[Any], Any]
    """The numbers count a node's inputs. Those beyond the fewest may be left out."""

    def register(check):
        # type: (Any) -> Any
        RULES.update((name, (check, fewest, most or fewest)) for name in operators.split())
        return check

    return register


def size_of(shape):
    # type: (List[Any]) -> Any
    return None if None in shape else functools.reduce(mul, shape, 1)


def _kind(value):
    # type: (Any) -> Any
    if isinstance(value, list):
        return [_kind(each) for each in value[:1]]
    return (
        "integer"
        if hasattr(value, "bit_length")
        else "text"
        if hasattr(value, "encode")
        else type(value)
    )


class Node(object):
    def __init__(self, graph, version, operator, inputs, outputs, attributes, name, domain=""):
        # type: (Graph, int, str, List[str], List[str], Dict[str, Any], str, str) -> None
        self.graph, self.version, self.operator, self.domain = graph, version, operator, domain
        self.inputs, self.outputs, self.attributes = list(inputs), list(outputs), dict(attributes)
        self.name = name
        self.asked = set()  # type: Set[str]
        self.outdated = set()  # type: Set[str]
        self.type = ""  # of the result
        self.result_count = 1

    def has(self, place):
        # type: (int) -> bool
        return bool(self.inputs[place:] and self.inputs[place])

    def shape(self, place=0):
        # type: (int) -> List[Any]
        return list(self.graph.shapes[self.inputs[place]])

    def get(self, name, default):
        # type: (str, Any) -> Any
        """The default also tells the type. An empty list stands for a list of integers."""
        self.asked.add(name)
        value = self.attributes.get(name, default)
        expected = _kind([0] if default == [] else default)
        if _kind(value) != expected and not (value == [] and isinstance(default, list)):
            raise Refusal("its attribute %s has the wrong type" % name)
        return value

    def allow(self, **defaults):
        # type: (Any) -> None
        """CNTK reads these attributes rightly."""
        for name, default in defaults.items():
            self.get(name, default)

    def take(self, name, default):
        # type: (str, Any) -> Any
        """Gets an attribute that CNTK must not see."""
        value = self.get(name, default)
        self.attributes.pop(name, None)
        return value

    def former(self, name, default):
        # type: (str, Any) -> Any
        """Gets an attribute of an earlier operator set. It may stay in the file, but in no copy."""
        self.outdated.add(name)
        return self.get(name, default)

    def set(self, name, value):
        # type: (str, Any) -> Any
        self.asked.add(name)
        self.attributes[name] = value
        return value

    def spell_out(self, name, default):
        # type: (str, Any) -> Any
        """Gets an attribute for which CNTK has no default, or another."""
        return self.set(name, self.get(name, default))

    def require(self, name, value):
        # type: (str, Any) -> None
        given = self.take(name, value)
        if given != value:
            raise Refusal("CNTK lacks %s=%s" % (name, given))

    def stored(self, place, role):
        # type: (int, str) -> Any
        if self.inputs[place] not in self.graph.tensors:
            raise Refusal("CNTK needs its %s stored in the file, not given or computed" % role)
        self.graph.is_changed |= self.inputs[place] in self.graph.of_constant_nodes
        return self.graph.tensors[self.inputs[place]].array()

    def setting(self, name, place, default):
        # type: (str, int, Any) -> Any
        """Gets what later operator sets have as an input. CNTK has it as an attribute."""
        if not self.has(place):
            return self.get(name, default)
        values = self.stored(place, name).ravel().tolist()
        self.inputs[place] = ""
        if isinstance(default, list):
            return self.set(name, [int(each) for each in values])
        self.expect(len(values) == 1, "its %s must be one number" % name)
        return self.set(name, type(default)(values[0]))

    def axis(self, axis, rank=None):
        # type: (int, Any) -> int
        """Counts it from the start, since CNTK takes no negative one."""
        rank = len(self.shape()) if rank is None else rank
        self.expect(-rank <= axis < rank, "it has no axis %d" % axis)
        return int(axis % rank)

    def axes(self, axes, rank=None):
        # type: (List[int], Any) -> List[int]
        found = [self.axis(each, rank) for each in axes]
        self.expect(len(set(found)) == len(found), "its axes repeat")
        return found

    def expect(self, condition, fault="the shapes of its inputs and its attributes do not fit"):
        # type: (Any, str) -> None
        if not condition:
            raise Refusal(fault)

    def constant(self, values, kind=None):
        # type: (Any, Any) -> str
        tensor = Tensor.of(self.graph.new_name(), numpy.array(values, kind or self.type))
        self.graph.store(tensor.name, tensor)
        return str(tensor.name)

    def add(self, operator, *inputs, **attributes):
        # type: (str, str, Any) -> str
        """Puts a node of CNTK's operator set before this one, and gives its result."""
        name, graph = self.graph.new_name(), self.graph
        graph.check(Node(graph, CNTKS_OPERATOR_SET, operator, list(inputs), [name], attributes, ""))
        return name

    def relabel(self, name, kind):
        # type: (str, str) -> str
        """Operator set 9 allows fewer types. CNTK passes over this cast, and so rounds nothing."""
        new, graph = self.graph.new_name(), self.graph
        cast = {"to": TYPE_CODES[kind]}
        graph.nodes.append(Node(graph, CNTKS_OPERATOR_SET, "Cast", [name], [new], cast, ""))
        graph.shapes[new], graph.types[new] = graph.shapes[name], kind
        return new

    def become(self, result):
        # type: (str) -> List[Any]
        """Hands on what added nodes have computed, under this node's name."""
        self.expect_no_other_attributes()
        self.operator, self.inputs, self.attributes = "Identity", [result], {}
        self.type = self.graph.types[result]
        return self.shape()

    def expect_no_other_attributes(self):
        # type: () -> None
        for name in sorted(set(self.attributes) - self.asked):
            raise Refusal("CNTK lacks its attribute %s" % name)

    def state(self):
        # type: () -> Any
        return self.operator, list(self.inputs), list(self.outputs), dict(self.attributes)


class Graph(object):
    """is_changed tells whether CNTK must be given these nodes in place of the file's."""

    def __init__(self, model):
        # type: (Any) -> None
        self.is_changed = model.operator_set > CNTKS_OPERATOR_SET or not model.is_plainly_declared
        self.is_by_cntk = model.is_by_cntk
        self.nodes = []  # type: List[Node]
        self.origins = []  # type: List[str]  # for each node, the file's node that it stands for
        self.shapes, self.types = {}, {}  # type: Any, Any
        self.tensors = {}  # type: Dict[str, Tensor]
        self.of_constant_nodes = set()  # type: Set[str]
        self.added = set()  # type: Set[str]
        self.outputs = list(model.outputs)
        if model.operator_set > NEWEST_OPERATOR_SET:
            raise Refusal("its operator set %d is too new for CNTK" % model.operator_set)
        for each in model.inputs:
            self.shapes[each.name], self.types[each.name] = each.shape, each.type
        for each in model.tensors:
            self.is_changed |= each.name not in self.shapes
            self.store(each.name, each)
        for each in self._needed(model.nodes):
            self._check_from_file(Node(self, model.operator_set, **each))
        if not self.outputs or not all(each in self.shapes for each in self.outputs):
            raise Refusal("it has no output, or one that no node computes")

    def _needed(self, nodes):
        # type: (List[Any]) -> List[Any]
        """Gives each node that an output needs, after those that it needs. Not all files do."""
        makers = {name: place for place, node in enumerate(nodes) for name in node["outputs"]}
        makers.pop("", None)
        self.used, needed, seen = set(self.outputs), [], set()
        waiting = [(makers[name], False) for name in self.outputs[::-1] if name in makers]
        while waiting:
            place, has_its_inputs = waiting.pop()
            if has_its_inputs:
                needed.append(nodes[place])
            elif place not in seen:
                seen.add(place)
                inputs = list(filter(None, nodes[place]["inputs"]))
                self.used.update(inputs)
                waiting.append((place, True))
                waiting += [(makers[name], False) for name in inputs[::-1] if name in makers]
        self.is_changed |= len(needed) < len(nodes)
        return needed

    def new_name(self):
        # type: () -> str
        name = "cntk-env/%d" % len(self.added)
        self.added.add(name)
        self.is_changed = True
        return name

    def rename(self, old, new):
        # type: (str, str) -> None
        self.check(Node(self, CNTKS_OPERATOR_SET, "Identity", [old], [new], {}, ""))

    def store(self, name, tensor):
        # type: (str, Tensor) -> None
        self.tensors[name], self.shapes[name], self.types[name] = tensor, tensor.shape, tensor.type
        self.is_changed |= tensor.is_misread()

    def _check_from_file(self, node):
        # type: (Node) -> None
        origin = "the operator %s" % ".".join(filter(None, [node.domain, node.operator]))
        origin += " (node %s, operator set %d)" % (node.name or node.outputs[0], node.version)
        try:
            if node.operator == "Constant":
                self._store_constant(node)
            else:
                self.check(node)
        except Refusal as refusal:
            refusal.args = ("%s is refused: %s" % (origin, refusal.args[0]),)
            raise
        self.origins += [origin] * (len(self.nodes) - len(self.origins))

    def _store_constant(self, node):
        # type: (Node) -> None
        tensor = node.attributes.get("value")
        if not isinstance(tensor, Tensor):
            raise Refusal("CNTK lacks its attribute %s" % " ".join(node.attributes))
        self.store(node.outputs[0], tensor)
        self.of_constant_nodes.add(node.outputs[0])

    def _check_input(self, name):
        # type: (str) -> None
        if name not in self.shapes:
            raise Refusal("nothing before it gives its input %s" % name)
        if not self.types[name]:
            raise Refusal("CNTK takes only tensors of %s, and %s is none" % (TYPE_NAMES, name))
        if self.shapes[name] is None:
            raise Refusal("the file does not say the shape of %s" % name)
        if name in self.tensors and not self.tensors[name].is_whole():
            raise Refusal("the numbers stored for %s do not fill its shape" % name)

    def _check_numbers(self, name):
        # type: (str) -> None
        sizes = [each for each in self.shapes[name] if each is not None]
        if min(sizes + [1]) < 1 or size_of(sizes) > MOST_ELEMENTS:
            raise Refusal("CNTK has no tensor of the shape %s" % self.shapes[name])
        if name in self.tensors and "int" in self.types[name]:
            integers = self.tensors[name].array()
            if (integers.astype("float32").astype("float64") != integers).any():
                raise Refusal(
                    "CNTK computes with float32, which cannot hold the integers in " + name
                )

    def check(self, node):
        # type: (Node) -> None
        domains = [ML_DOMAIN] if node.operator == "OneHotEncoder" else ["", "ai.onnx"]
        node.expect(node.operator in RULES and node.domain in domains, "CNTK lacks it")
        check, fewest, most = RULES[node.operator]
        is_complete = all(node.has(place) for place in range(fewest))
        node.expect(is_complete and len(node.inputs) <= most, "CNTK takes other inputs for it")
        for name in filter(None, node.inputs):
            self._check_input(name)
        for name in node.inputs[:1]:
            self._check_numbers(name)
            node.type = self.types[name]
        before = node.state()
        node.former("consumed_inputs", [])

        shape = check(node)
        node.expect_no_other_attributes()
        for name in self.used.intersection(node.outputs[node.result_count :]):
            raise Refusal("CNTK lacks its output %s" % name)
        del node.outputs[node.result_count :]
        while node.inputs and not node.inputs[-1]:
            node.inputs.pop()
        for name in node.outputs:
            node.expect(name and name not in self.shapes, "its output needs a name of its own")
            self.shapes[name] = shape
            self.types[name] = node.type if name == node.outputs[0] else "int64"
        for name in filter(None, node.inputs + node.outputs):
            self._check_numbers(name)
        self.is_changed |= node.state() != before
        self.nodes.append(node)
