"""Gives CNTK's own tests what current numpy has taken out, so that they run and count.

`check --suite` puts this folder on PYTHONPATH, so the ranks that a test starts get it too. Only
files in a folder named tests are served: CNTK itself must work with numpy as it is.
"""

import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

import numpy

REMOVED = {"int": int, "float": float, "product": numpy.prod, "alltrue": numpy.all}
REWRITTEN = {
    "np.lib.pad": "np.pad",
    # A list of slices as an index.
    "res[ax_slices] = x[ax_slices]": "res[tuple(ax_slices)] = x[tuple(ax_slices)]",
    # Arrays with rows of unequal length.
    "np.atleast_1d(forward)": "forward if isinstance(forward, list) else np.atleast_1d(forward)",
    "[1:3], data[0:2])]": "[1:3], data[0:2])[0]]",
    "[0:2], data[3:5])]": "[0:2], data[3:5])[0]]",
    "[0][0], data[4])": "[0][0], data[4])[0]",
    # It counts in memory that it has not cleared, which current numpy has used before.
    "observed_frequency = np.empty_like": "observed_frequency = np.zeros_like",
}
numpys_own, compile_as_it_is = numpy.__getattr__, SourceFileLoader.get_code


def look_up(name: str) -> Any:
    is_test = "/tests/" in sys._getframe(1).f_code.co_filename
    return REMOVED[name] if is_test and name in REMOVED else numpys_own(name)


def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
    if "/tests/" not in loader.path:
        return compile_as_it_is(loader, name)
    text = loader.get_source(name) or ""
    for old, new in REWRITTEN.items():
        text = text.replace(old, new)
    return compile(text, loader.path, "exec")


numpy.__getattr__ = look_up
SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
