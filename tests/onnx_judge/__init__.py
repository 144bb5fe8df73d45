"""ONNX models with answers from elsewhere, to hold CNTK's import against."""
