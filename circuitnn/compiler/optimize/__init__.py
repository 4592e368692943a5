"""Fewer neurons for the same function, pass-throughs included."""
