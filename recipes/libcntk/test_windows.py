"""The libraries and every plug-in load, and CNTK answers."""

import ctypes
import os
import sys

os.environ["PATH"] = r"{0}\bin;{0}\lib\cntk\deps;{0}\lib\cntk\fallback".format(
    sys.prefix + r"\Library"
)
names = [name for name in os.listdir(sys.prefix + r"\Library\bin") if name.startswith("Cntk.")]
assert any("Deserializers.Image" in name for name in names)
libraries = {name.partition("-")[0]: ctypes.CDLL(name) for name in names}
assert libraries["Cntk.Core"]["?GetMaxNumCPUThreads@CNTK@@YA_KXZ"]() >= 1
