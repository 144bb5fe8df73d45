"""What a process that has made a Trainer runs on, and what it computes."""

import ctypes
import json
import os
import sys

before = dict(os.environ)
import cntk  # noqa: E402
import numpy  # noqa: E402

if len(sys.argv) > 1:
    cntk.cntk_py.set_max_num_cputhreads(int(sys.argv[1]))
x = cntk.input_variable((3, 48, 48))
features = cntk.layers.Convolution2D(3, 16, activation=cntk.relu, pad=True)(x)
loss = cntk.reduce_mean(cntk.abs(features * features - features + features) - 1)
trainer = cntk.Trainer(loss, loss, [cntk.sgd(loss.parameters, cntk.learning_parameter_schedule(1))])
for _ in range(3):
    trainer.train_minibatch({x: numpy.random.RandomState(0).randn(4, 3, 48, 48).astype("float32")})

version = (ctypes.c_char_p * 6)()  # MKLVersion: three integers, then four strings
ctypes.CDLL("libmklml_intel.so").MKL_Get_Version(version)
libc = ctypes.CDLL(None)
libc.getenv.restype = ctypes.c_char_p
names = [b"MKL_DEBUG_CPU_TYPE", b"OMP_NUM_THREADS", b"MKL_NUM_THREADS"]
report = {
    "path": version[4].decode(),
    "threads": cntk.cntk_py.get_max_num_cputhreads(),
    "loss": trainer.previous_minibatch_loss_average,
    "leaked": [n.decode() for n in names if libc.getenv(n) and n.decode() not in before],
}
print(json.dumps(report))
