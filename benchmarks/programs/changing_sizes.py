"""Trains 1,000 steps, each on other sizes. Prints the peak MB after 300, and at the end."""

import resource

import cntk
import numpy
from cntk import layers

random = numpy.random.RandomState(0)
h = x = cntk.input_variable((3, cntk.FreeDimension, cntk.FreeDimension))
for maps in (16, 32):
    h = layers.BatchNormalization(map_rank=1)(layers.Convolution((3, 3), maps, pad=True)(h))
    h = layers.MaxPooling((2, 2), 2)(cntk.relu(h))
loss = cntk.reduce_mean(h)
trainer = cntk.Trainer(loss, (loss, None), [cntk.sgd(loss.parameters, 0.01)])
for step in range(1, 1001):
    shape = (random.randint(1, 17), 3) + tuple(random.randint(16, 65, 2))
    trainer.train_minibatch(
        {x: random.randn(*(shape if step > 1 else (16, 3, 64, 64))).astype("f")}
    )
    if step in (300, 1000):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
