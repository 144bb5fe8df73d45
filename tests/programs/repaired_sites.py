"""Goes through each kind of code that runtime/extension/repairs.txt rewrites."""

import json

import cntk
import numpy

report = {}

# A class that is changed after it has had instances.
names = []
for round_number in range(200):
    cntk.cpu().type()
    cntk.cntk_py.DeviceDescriptor.nickname = lambda self, name=round_number: name
    names.append(cntk.cpu().nickname())
report["nicknames"] = names == list(range(200))

# Shapes in and out, and a pair.
report["shape"] = cntk.NDArrayView((2, 3, 4), numpy.float32).shape
schedule = cntk.learning_parameter_schedule([(2, 0.5), (1, 0.25)], epoch_size=10)
report["rates"] = [schedule[sample] for sample in (0, 19, 20)]

# The most arguments that any overload takes.
x = cntk.input_variable(2)
values = [cntk.constant(numpy.float32([value] * 2)) for value in (2, 1, 0, 1)]
arguments = [x] + values + [cntk.constant(1), False, 5000, 0, 1e-5, False, False, "thirteenth"]
report["name"] = cntk.cntk_py.batch_normalization(*arguments).name()
print(json.dumps(report))
