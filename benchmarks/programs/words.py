"""words.py embedding|tagger FILE: saves a model of 100,000 words.

It prints CNTK's best time for 8 sentences of 50 words.
"""

import sys
import timeit

import cntk
import numpy
from cntk import layers

WORDS = 100000

x = cntk.sequence.input_variable(WORDS, is_sparse=True, name="words")
model = layers.Embedding(128)(x)
if sys.argv[1] == "tagger":
    model = layers.Dense(20)(layers.Recurrence(layers.LSTM(128))(model))
model.save(sys.argv[2])
ids = numpy.random.RandomState(0).randint(WORDS, size=(8, 50)).tolist()
print(min(timeit.repeat(lambda: model.eval(cntk.Value.one_hot(ids, WORDS)), number=1, repeat=40)))
