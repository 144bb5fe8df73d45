"""CNTK's dictionaries tell sizes from other integers. Python's lose that on the way out."""

import numbers

from cntk import cntk_py
from cntk.internal.utils import _py_dict_to_cntk_dict

MYPY = False
if MYPY:
    from typing import Any, Dict


def with_sizes(entries):
    # type: (Dict[str, Any]) -> Any
    """Gives CNTK's dictionary, in which each integer is a size."""
    sizes = {
        key: cntk_py.SizeTWrapper(value)
        for key, value in entries.items()
        if isinstance(value, numbers.Integral)
    }
    return _py_dict_to_cntk_dict(dict(entries, **sizes))
