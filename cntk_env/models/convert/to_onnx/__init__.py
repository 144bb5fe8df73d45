"""The translation to ONNX. whole_network.py walks the graph, and ops_*.py have the primitives."""

import os

# Or onnxruntime stores an id for this machine under HOME, and reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
