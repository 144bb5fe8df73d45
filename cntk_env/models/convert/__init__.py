"""The converter to ONNX. It runs on the toolchain's Python, with numpy, onnx and onnxruntime.

export.py leads the way. whole_network.py walks the graph, and each ops_*.py has some primitives.
proof.py compares the result with CNTK, on the batches that trials.py finds.
"""

import os

# Or onnxruntime stores an id for this machine under HOME, and reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
