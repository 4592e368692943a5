"""The bit-parallel engine."""
