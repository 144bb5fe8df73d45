"""Reports what the bridge asks of cuDNN 9 over a longer run, and how it refuses a long sequence."""

import ctypes
import json

import cntk
import numpy

machine, cudnn = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libcudnn.so.7")
machine.software_gpu_calls.restype = ctypes.c_char_p
assert cntk.try_set_default_device(cntk.gpu(0))
report = {"guesses": [], "handles": []}

x = cntk.input_variable((2, 6, 6))
y = cntk.convolution(cntk.parameter((3, 2, 3, 3), 1), x, auto_padding=[False, True, True])
for batch in (1, 2, 3) * 4:
    machine.software_gpu_calls()
    y.eval(numpy.ones((batch, 2, 6, 6), "f"))
    report["guesses"].append(b"Algorithm_v7" in machine.software_gpu_calls())

for _ in range(2):
    handle = ctypes.c_void_p()
    assert cudnn.cudnnCreate(ctypes.byref(handle)) == cudnn.cudnnDestroy(handle) == 0
    report["handles"].append(handle.value)
report["destroyed"] = b"cudnnDestroy" in machine.software_gpu_calls()

steps = cntk.sequence.input_variable(1)
rnn = cntk.optimized_rnnstack(steps, cntk.parameter((cntk.InferredDimension, 1), 0.1), 1, 1)
try:
    rnn.eval([numpy.ones((65536, 1), "f")])
except RuntimeError as error:
    report["refusal"] = str(error)
print(json.dumps(report))
