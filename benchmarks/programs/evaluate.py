"""evaluate.py mlp|cnn|resnet20: prints the seconds that one evaluation takes at batch 1."""

import sys
import timeit

import cntk
import numpy
from cntk import layers
from networks_cntk import convolved, resnet20

if sys.argv[1] == "mlp":
    hidden = [layers.Dense(64, activation=cntk.relu) for _ in range(2)]
    model = layers.Sequential(hidden + [layers.Dense(10)])(cntk.input_variable(32))
elif sys.argv[1] == "cnn":
    model = cntk.input_variable((1, 28, 28))
    for maps in (8, 16):
        model = layers.MaxPooling((2, 2), 2)(convolved(model, (5, 5), maps))
    model = layers.Dense(10)(model)
else:
    model = resnet20()[0]
batch = {x: numpy.ones((1,) + x.shape, "float32") for x in model.arguments}
print(min(timeit.repeat(lambda: model.eval(batch), number=200, repeat=9)) / 200)
