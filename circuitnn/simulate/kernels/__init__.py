"""Kernels, which evaluate a circuit on one block of vectors: by a tape, or as straight-line code."""
