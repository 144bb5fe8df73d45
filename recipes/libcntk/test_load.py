"""The libraries and every plug-in load with all symbols bound, and CNTK answers."""

import ctypes
import os
import sys
from pathlib import Path

folder = Path(sys.prefix, "lib/cntk/lib")
core = ctypes.CDLL(str(folder / f"libCntk.Core-{sys.argv[1]}.so"), os.RTLD_NOW | os.RTLD_GLOBAL)
assert core._ZN4CNTK19GetMaxNumCPUThreadsEv() >= 1

plugins = sorted(folder.glob("Cntk.*.so"))
assert any("Deserializers.Image" in plugin.name for plugin in plugins)
for plugin in plugins:
    ctypes.CDLL(str(plugin), os.RTLD_NOW)
