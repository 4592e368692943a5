"""ONNX models: `model_file.py` reads and writes them, and `operators.py` lists what is read."""
