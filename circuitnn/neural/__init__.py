"""Circuits to layered networks, and networks back to logic."""
