"""Starts Jupyter's kernel in this process, with its sockets, and runs a line in it."""

import os
import shutil
import sys
import tempfile

del sys.path[0]  # the modules beside this one are no packages
folder = tempfile.mkdtemp()
os.environ["IPYTHONDIR"] = os.environ["JUPYTER_RUNTIME_DIR"] = folder
try:
    from ipykernel.kernelapp import IPKernelApp

    kernel = IPKernelApp.instance()
    kernel.initialize([])
    has_run = kernel.shell.run_cell("6 * 7").result == 42
finally:
    sys.stderr = sys.__stderr__  # the kernel has taken it over
    shutil.rmtree(folder, True)
os._exit(0 if has_run else 1)  # its threads would keep the process alive
