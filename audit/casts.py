"""Which struct a macro has cast a PyObject to. DWARF keeps no casts, but it names the function.

A wrong guess shows: the access must fit a field of that struct exactly.
"""

import re

from debug_info import DebugInfo
from flow import Instruction

# By the innermost function that is not the C or C++ library's; the first match counts.
RULES = {
    "PyArray_|From(CSR|NumPy)|GetFirstDimension|FillDataWith|NDArrayViewToNumPy"
    "|new_CNTK_NDArrayView|CNTK_NDMask_to_ndarray": "tagPyArrayObject_fields",
    "_wrap_|asptr|SWIG_AsVal_size_t|CNTK_NDShape_dimensions": "PyTupleObject",
    "ToWString": "PyCompactUnicodeObject",
    "SwigPyClientData_New": "PyCFunctionObject",
    "SWIG_Python_NewShadowInstance": "_typeobject",
    "SwigPyObject_|SWIG_Python_ConvertPtr": "SwigPyObject",
}
# The exceptions, each read in the disassembly.
SITES = {
    **dict.fromkeys([0x2FE63A, 0x2FF823, 0x308374, 0x308596], "PyTupleObject"),  # a matrix's shape
    **dict.fromkeys([0x869E0, 0x869F0], "PyCFunctionObject"),  # a class's destructor
}
LIBRARY = re.compile(r"$|memcpy|__|_[A-Z]|construct|size|operator")


class Casts:
    def __init__(self, info: DebugInfo) -> None:
        self.functions = [""] * max(end for _, end, _ in info.scopes)
        for start, end, name in info.scopes:
            if not LIBRARY.match(name):
                self.functions[start:end] = [name] * (end - start)

    def __call__(self, instruction: Instruction) -> str | None:
        function = self.functions[instruction.address]
        by_rule = (struct for pattern, struct in RULES.items() if re.match(pattern, function))
        return SITES.get(instruction.address) or next(by_rule, None)
