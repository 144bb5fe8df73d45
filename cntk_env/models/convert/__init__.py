"""The converter. It runs on a Python of its own, which has numpy and the target's libraries.

export.py leads the way. to_onnx/ and to_pytorch/ translate the graph, and the files here are what
they share. proof.py compares the result with CNTK, on the batches that trials.py finds.
"""
