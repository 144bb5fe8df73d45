"""A short way through Function.eval, for Values, and arrays that need no conversion.

On a small model, CNTK's Python takes several times as long as its C++. Most of that goes into
asking the network the same questions again, so here the first answers are kept.
"""

import _cntk_py
import cntk
import numpy

from .advice import advised
from .arrays import is_plain, new_view_unchecked
from .repetitions import Repetition, is_one_array, note
from .threads import BUFFERS, turn_of

MYPY = False
if MYPY:
    from typing import Any, Dict, Optional

forward_unchecked = _cntk_py.Function__forward  # it has not been wrapped yet


class Signature(object):
    def __init__(self, function):
        # type: (Any) -> None
        self.outputs, self.device, self.turn = function.outputs, None, turn_of(function)
        self.is_simple = all(len(x.dynamic_axes) < 2 and not x.is_sparse for x in self.outputs)
        arguments = function.arguments
        self.count, names = len(arguments), [each.name for each in arguments]
        self.repetition = None  # type: Optional[Repetition]
        self.inputs = {}  # type: Dict[Any, Any]
        for each in arguments:
            keys = [each] + [each.name] * (names.count(each.name) == 1) + [None] * (self.count == 1)
            self.inputs.update(dict.fromkeys(keys, (each, numpy.dtype(each.dtype))))

    def values(self, arguments, device):
        # type: (Any, Any) -> Optional[Dict[Any, Any]]
        """Returns None if anything needs CNTK's own conversions, or its own messages."""
        values = {}
        for key, array in arguments.items() if type(arguments) is dict else [(None, arguments)]:
            variable, dtype = self.inputs.get(key, (None, None))
            if variable is not None and isinstance(array, cntk.cntk_py.Value):
                values[variable] = array
                continue
            if variable is None or type(array) is not numpy.ndarray:
                return None
            if array.dtype != dtype or not is_plain(array) or not (array.size and array.ndim):
                return None
            values[variable] = _cntk_py.new_Value(new_view_unchecked(array, device, False, False))
        return values if len(values) == self.count else None


def _forward(function, values, results, device):
    # type: (Any, Dict[Any, Any], Dict[Any, Any], Any) -> None
    forward_unchecked(function, values, results, device, set())
    for output, value in results.items():
        results[output] = _cntk_py.NDArrayView_to_ndarray(_cntk_py.Value_data(value))


def _noted(function, values, results, device, arguments):
    # type: (Any, Any, Dict[Any, Any], Any, Any) -> Optional[Repetition]
    noted = note(_forward, (function, values, results, device))
    return noted and Repetition(noted, arguments, *results.values())


def shortly(original, self, arguments=None, outputs=None, device=None, as_numpy=True):
    # type: (Any, Any, Any, Any, Any, bool) -> Any
    if outputs is not None or not as_numpy or type(self) is not cntk.Function:
        return original(self, arguments, outputs, device, as_numpy)
    known = vars(self)
    signature = known.get("_signature")
    if signature and signature.repetition and device is None:
        result = signature.repetition.result_for(arguments)
        if result is not None:
            return result
    values, is_default = None, device is None
    if signature and signature.is_simple:
        if device is None:  # asking for the default one settles it for good
            device = signature.device = signature.device or cntk.use_default_device()
        values = signature.values(arguments, device)
    if values is None:
        result = original(self, arguments, outputs, device, as_numpy)
        if not signature:  # it has run, so it has no placeholder left
            known["_signature"] = Signature(self)
        return result

    results = dict.fromkeys(signature.outputs)
    job = self, values, results, device
    if is_default and len(results) == 1 and is_one_array(arguments):
        signature.repetition = signature.turn.run([BUFFERS], advised, _noted, *job + (arguments,))
    else:
        signature.turn.run([BUFFERS], advised, _forward, *job)
    return results if len(results) > 1 else results.popitem()[1]
