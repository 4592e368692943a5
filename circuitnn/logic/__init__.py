"""The flat bit-level form of a circuit, and the one lowering of perceptrons to it."""
