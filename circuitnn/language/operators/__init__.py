"""Operators on values, built from perceptrons."""
