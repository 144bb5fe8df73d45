"""kernel.py yours|inside: on Windows, drives this environment's kernel as Jupyter does."""

import ctypes
import json
import os
import sys

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import start_new_kernel

SYNCHRONIZE = 0x100000
PREFIX = sys.prefix.decode("mbcs") if sys.version_info[0] == 2 else sys.prefix


def execute(code, on_output=lambda: None):
    text = []

    def hook(message):
        if message["content"].get("name") == "stdout":
            text.append(message["content"]["text"])
            on_output()

    reply = client.execute_interactive(code, timeout=300, output_hook=hook, stop_on_error=False)
    return reply["content"].get("ename") or "".join(text)


def is_wanted(found):
    if sys.argv[1] == "inside":
        return found["resource_dir"].startswith(PREFIX)
    return found["spec"]["metadata"].get("cntk-env", {}).get("prefix") == PREFIX


specs = KernelSpecManager().get_all_specs()
(name,) = [name for name in specs if name.startswith("cntk") and is_wanted(specs[name])]
manager, client = start_new_kernel(kernel_name=name, startup_timeout=300)
train = "import cntk; from cntk_check import feedforward; print(feedforward.train(cntk.cpu())[2])"
forever = "import os, sys, time\nprint('on'); sys.stdout.flush()\nwhile 1: time.sleep(.01)"
report = {"error_rate": execute(train)}
report["interrupted_by"] = execute(forever, manager.interrupt_kernel)
report["afterwards"] = execute("print(cntk.__version__)")
kernel = ctypes.windll.kernel32.OpenProcess(SYNCHRONIZE, 0, int(execute("print(os.getpid())")))
manager.shutdown_kernel(now=True)
report["ends_with_its_launcher"] = ctypes.windll.kernel32.WaitForSingleObject(kernel, 60000) == 0
print(json.dumps(report))
sys.stdout.flush()
os._exit(0)
