"""Proofs of arithmetic: each side of a word becomes a polynomial in the input bits."""
