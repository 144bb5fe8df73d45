"""softplus divides by its steepness, which makes a node of float32, and so fails in any other type.

Those multiply by the inverse. A checkpoint's constants are restored by their order, so a model of
float32 must divide, however it was saved.
"""

import cntk
import numpy
from cntk import cntk_py

from .blocks import operand_of, owner_named

MYPY = False
if MYPY:
    from typing import Any


def mend(root):
    # type: (Any) -> Any
    """The body scales its operand, takes the plain softplus of that, and scales it back."""
    plain = next((each for each in root.inputs if owner_named("Softplus", each)), None)
    scaling = plain and owner_named("ElementTimes", plain.owner.inputs[-1])
    if not scaling or not scaling.inputs[0].is_constant:
        return None
    steepness, operand = scaling.inputs[0].as_constant(), scaling.inputs[1]
    kind = operand_of(operand).get_data_type()
    should_divide = kind == cntk_py.DataType_Float
    if kind == cntk_py.DataType_Unknown or should_divide == (root.op_name == "ElementDivide"):
        return None
    if should_divide:
        body = cntk.element_divide(plain, cntk.constant(steepness.value))
    else:
        inverse = numpy.asarray(1 / steepness.value, steepness.dtype)
        body = cntk.element_times(plain, cntk.constant(inverse))
    return body, [(each, operand_of(each)) for each in body.placeholders]
