"""Training of perceptron gates."""
