"""Prints the wrappers of each name that has several, in the order in which they run."""

import functools
import inspect
import json
import sys

import cntk
from cntk._guards import table


def as_they_run(name):
    first, *path, last = name.split(".")
    function, found = vars(functools.reduce(getattr, path, sys.modules[first]))[last], []
    while inspect.isfunction(function) and "_guards" in function.__code__.co_filename:
        cells = dict(zip(function.__code__.co_freevars, function.__closure__))
        found.append(cells["wrapper"].cell_contents)
        function = cells["original"].cell_contents
    return found


def titles(wrappers):
    functions = [getattr(each, "func", each) for each in wrappers]  # some are partial
    return ["%s.%s" % (each.__module__.split(".")[-1], each.__name__) for each in functions]


names = [name for name, _ in table.WRAPPED]
print(json.dumps({name: titles(as_they_run(name)) for name in names if names.count(name) > 1}))
