"""many_registers.py WIDTH: a float64 gradient whose kernel is launched with 1,024 threads.

WIDTH is four times the card's number of multiprocessors.
"""

import json
import sys

import cntk
import numpy

assert cntk.try_set_default_device(cntk.gpu(0))
random, width = numpy.random.RandomState(0), int(sys.argv[1])
x = cntk.input_variable((256, 2, width), numpy.float64)
w = cntk.parameter((256, 1, width), 1, numpy.float64)
data = random.standard_normal((3,) + x.shape)
try:
    found = (x * w).grad({x: data}, [w])
    print(json.dumps({"off": abs(found - data.sum((0, 2))[:, None]).max()}))
except RuntimeError as error:
    print(json.dumps({"error": str(error)}))
