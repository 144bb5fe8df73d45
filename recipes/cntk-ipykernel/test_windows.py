"""A kernel runs a cell, and its completer works."""

from ipykernel.inprocess import InProcessKernelManager

manager = InProcessKernelManager()
manager.start_kernel()
manager.client().execute("answer = 6 * 7")
assert manager.kernel.shell.user_ns["answer"] == 42
assert manager.kernel.do_complete("answer.bit_l", 12)["matches"][0].endswith("bit_length")
