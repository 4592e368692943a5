"""Data sets: their columns as input bits and classes, and a model's score on them."""
