"""cuDNN loads with no driver, and is the version that the package claims."""

import ctypes
import os
import sys

major, minor, patch = (int(part) for part in os.environ["PKG_VERSION"].split("."))
if sys.platform == "win32":
    cudnn = ctypes.CDLL(sys.prefix + r"\Library\lib\cntk\deps\cudnn64_7.dll")
else:
    cudnn = ctypes.CDLL(sys.prefix + "/lib/cntk/deps/libcudnn.so.7")
assert cudnn.cudnnGetVersion() == major * 1000 + minor * 100 + patch
