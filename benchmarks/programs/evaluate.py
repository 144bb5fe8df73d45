"""Prints the best time of one evaluation of a small MLP at batch 1."""

import timeit

import cntk
import numpy

hidden = [cntk.layers.Dense(64, cntk.relu) for _ in range(2)]
model = cntk.layers.Sequential(hidden + [cntk.layers.Dense(10)])(cntk.input_variable(32))
row = numpy.ones((1, 32), "float32")
print(min(timeit.repeat(lambda: model.eval(row), number=200, repeat=30)) / 200)
