"""The converter to ONNX. It runs on the toolchain's Python, with numpy, onnx and onnxruntime.

export.py leads the way. translate.py walks the graph, and each ops_*.py has some primitives.
"""
