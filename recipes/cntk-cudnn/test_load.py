"""cuDNN loads with no driver, and is the version that the package claims."""

import ctypes
import sys

major, minor, patch = (int(part) for part in sys.argv[1].split("."))
cudnn = ctypes.CDLL(sys.prefix + "/lib/cntk/deps/libcudnn.so.7")
assert cudnn.cudnnGetVersion() == major * 1000 + minor * 100 + patch
