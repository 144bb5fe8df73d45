"""large_model.py FILE: saves a model with 2.3 GB of weights."""

import json
import sys

import cntk

layers = [cntk.layers.Dense(12000, cntk.tanh) for _ in range(4)]
cntk.layers.Sequential(layers)(cntk.input_variable(12000)).save(sys.argv[1])
print(json.dumps("saved"))
