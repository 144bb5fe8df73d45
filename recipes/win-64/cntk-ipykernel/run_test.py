"""A kernel runs a cell."""

from ipykernel.inprocess import InProcessKernelManager

manager = InProcessKernelManager()
manager.start_kernel()
manager.client().execute("answer = 6 * 7")
assert manager.kernel.shell.user_ns["answer"] == 42
