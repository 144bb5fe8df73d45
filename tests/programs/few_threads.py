"""Prints how far a convolution's gradient is from numpy's, before a Trainer is made and after."""

import json

import cntk
import numpy

random = numpy.random.RandomState(0)
images = random.standard_normal((8, 32, 16, 16)).astype("float32")
x, kernels = cntk.input_variable(images.shape[1:]), cntk.parameter((32, 32, 3, 3), 0.1)
maps = cntk.convolution(kernels, x, auto_padding=[False] * 3)


def error():
    found = maps.clone("share", {x: x}).grad({x: images}, [kernels])
    windows = [(row, column) for row in range(3) for column in range(3)]
    sums = [images[:, :, a : a + 14, b : b + 14].sum((0, 2, 3)) for a, b in windows]
    return float(abs(found.reshape(32, 32, 9) - numpy.transpose(sums)).max())


errors = [error()]
cntk.Trainer(maps, (cntk.reduce_sum(maps), None), [cntk.sgd([kernels], 0.1)])
print(json.dumps(errors + [error()]))
