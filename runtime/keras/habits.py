"""A layer with stored weights computes as the back end did that trained them.

Each layer has a set of habits. Where a habit changes only numbers, the graph holds both ways and a
switch, so that weights can be loaded into a model that is already built. Otherwise the habit is
fixed when the layer is called.
"""

import contextlib
import sys
import threading
import weakref

import cntk
import numpy

from .backend import public

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterable, Iterator, List, Set

# These words are stored in files.
LAST_STATE = "last state as output"
UNMENDED = "unmended functions"
TENSORFLOWS_PADDING = "tensorflow padding"
OF_TRAINER = {
    "tensorflow": [TENSORFLOWS_PADDING],
    "cntk 2.2.2": [UNMENDED],
    "cntk 2.2.4": [UNMENDED, LAST_STATE],
}
_records = weakref.WeakKeyDictionary()  # type: Any
_building = threading.local()


class Record(object):
    def __init__(self, habits):
        # type: (Iterable[str]) -> None
        self.habits = set(habits)
        self.fixed = set()  # type: Set[str]
        self.switches = {}  # type: Dict[str, List[Any]]

    def that_matter(self):
        # type: () -> List[str]
        return sorted(self.habits & (self.fixed | set(self.switches)))

    def conflicts(self, habits):
        # type: (Iterable[str]) -> Set[str]
        return self.fixed & self.habits.symmetric_difference(habits)

    def adopt(self, habits):
        # type: (Iterable[str]) -> None
        self.habits = set(habits)
        for habit, switches in self.switches.items():
            for each in switches:
                each.value = numpy.array(habit in self.habits, each.dtype)


def record_of(layer):
    # type: (Any) -> Any
    if layer not in _records:
        _records[layer] = Record(_habits_for_new(layer))
    return _records[layer]


def _habits_for_new(layer):
    # type: (Any) -> Any
    return _building.choose(layer) if vars(_building).get("choose") else []


@contextlib.contextmanager
def building(choose):
    # type: (Any) -> Iterator[None]
    """Meanwhile, `choose` gives the habits of each layer that is called for the first time."""
    before, _building.choose = vars(_building).get("choose"), choose
    try:
        yield
    finally:
        _building.choose = before


@public
def as_trained_with(trainer):
    # type: (str) -> Any
    """Layers that are made in this `with` block fit weights from that back end and Keras."""
    if trainer not in OF_TRAINER:
        raise ValueError("as_trained_with takes one of %s, not %r" % (sorted(OF_TRAINER), trainer))
    return building(lambda _: OF_TRAINER[trainer])


def _calling_layer():
    # type: () -> Any
    """Keras has no hook for it: a model that is used as a layer runs each `call` directly."""
    frame = sys._getframe()  # type: Any
    while frame:
        layer = frame.f_locals.get("self") if frame.f_code.co_name == "call" else None
        if hasattr(layer, "_inbound_nodes") and not hasattr(layer, "state_size"):  # no cell
            return layer
        frame = frame.f_back
    return None


def has_for_good(habit):
    # type: (str) -> bool
    """Tells whether the layer that is being called has it. That cannot be changed afterwards."""
    layer = _calling_layer()
    if layer is None:
        return habit in _habits_for_new(None)
    record_of(layer).fixed.add(habit)
    return habit in record_of(layer).habits


def either(habit, make_former, right):
    # type: (str, Any, Any) -> Any
    """Gives the former result for a layer with the habit, and the right one for any other."""
    layer = _calling_layer()
    if layer is None:
        return right
    try:
        former = make_former()
    except (ValueError, RuntimeError, TypeError, IndexError):
        return right  # so no model was trained with it
    if (former.shape, former.dynamic_axes) != (right.shape, right.dynamic_axes):
        return former if has_for_good(habit) else right
    record = record_of(layer)
    switch = cntk.constant(float(habit in record.habits), (), right.dtype)
    record.switches.setdefault(habit, []).append(switch)
    return cntk.element_select(switch, former, right)
