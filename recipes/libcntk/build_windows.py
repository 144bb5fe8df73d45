import os
import subprocess
import sys

from placing import DEPENDENCIES, LIBRARY, NOTICES, RECIPE, place, zig

place(NOTICES, RECIPE / "LICENSE.cntk")
place(NOTICES / "llvm", "zig/ziglang/lib/libcxx/LICENSE.TXT")
# The wheel's nvml.dll is left out: it is a piece of driver 385.54, and fits no other.
place(LIBRARY / "bin", "wheel/cntk/libs/Cntk.*.dll")
device = os.environ["device"]  # noqa: SIM112
script = "native/abi/windows/build.py"
subprocess.run([sys.executable, script, zig(), LIBRARY / "bin", device, "objects"], check=True)
place(DEPENDENCIES, "objects/cntk-runtime.dll")
