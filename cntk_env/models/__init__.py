"""Model files: what they are, and their way out of CNTK. convert/ alone needs numpy and ONNX."""
