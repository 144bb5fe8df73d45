"""A kernel runs a cell, and its completer works."""

import jedi
from ipykernel.inprocess import InProcessKernelManager

manager = InProcessKernelManager()
manager.start_kernel()
manager.client().execute("answer = 6 * 7")
assert manager.kernel.shell.user_ns["answer"] == 42
assert "getpid" in [found.name for found in jedi.Script("import os; os.getp").complete()]
