"""Checks that are made by running a circuit on given inputs, with no prover."""
