"""Prints how far float32 results on the GPU are off, after float16 has turned tensor cores on."""

import ctypes
import json
import os
import sys

sys.path.insert(0, os.path.dirname(__file__) + "/../../cntk_env/inside")

import cntk
import gpu_work
import thorough

work = {name: function for name, function, _ in gpu_work.WORK}
names = ("float16 product", "small product", "3x3 convolution", "cuDNN LSTM")
report = {name: thorough.difference(work[name], cntk.gpu(0)) for name in names}
del report["float16 product"]
judged = ctypes.CDLL("libcudnn.so.9").software_gpu_descriptors_judged()
print(json.dumps({"differences": report, "judged": judged}))
