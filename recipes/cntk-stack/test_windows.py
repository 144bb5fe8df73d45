"""FeedForwardNet trains, and Jupyter finds the kernel."""

import subprocess
import sys

from jupyter_client.kernelspec import find_kernel_specs

tool = sys.prefix + r"\Scripts\cntk-env.exe"
subprocess.check_call([tool, "check", "--device", "cpu", "-p", sys.prefix])
assert any(name.startswith("cntk-") for name in find_kernel_specs())
