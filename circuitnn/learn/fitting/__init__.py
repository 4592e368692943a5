"""Learns circuits from data sets: several kinds of candidate, and the choice between them."""
