"""Whether flipping a few bits of one input can change a model's output."""
