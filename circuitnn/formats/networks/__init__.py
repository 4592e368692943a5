"""Layered networks: ONNX, NumPy archives and safetensors."""
