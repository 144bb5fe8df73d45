"""Prints what a GPU makes of padded, dilated convolutions: "right", "wrong" or its error."""

import itertools
import json

import cntk
import numpy

random, report = numpy.random.RandomState(0), {}
for kernel, dilation, stride in itertools.product((2, 3, 4), (1, 2, 3), (1, 2)):
    x, batch = cntk.input_variable((2, 12)), random.rand(1, 2, 12).astype("float32")
    weights, answers = random.rand(3, 2, kernel).astype("float32"), []
    title = "%d %d %d" % (kernel, dilation, stride)
    try:
        for device in (cntk.cpu(), cntk.gpu(0)):
            stored = cntk.constant(weights, device=device)
            options = {"auto_padding": [False, True], "dilation": (1, dilation)}
            answers.append(
                cntk.convolution(stored, x, stride, **options).eval(batch, device=device)
            )
        report[title] = "right" if numpy.allclose(*answers) else "wrong"
    except (RuntimeError, ValueError) as error:
        report[title] = str(error)
print(json.dumps(report))
