"""Simulation of every node on Python integers: bit j of a value belongs to vector j."""

from collections.abc import Sequence

from circuitnn.logic.graph import AND, XOR, Logic


def simulate(logic: Logic, inputs: Sequence[int], count: int) -> list[int]:
    """The value of every literal on `count` vectors, given the value of every input."""
    ones = (1 << count) - 1
    values = [0, ones]
    for value in inputs:
        values += value, value ^ ones
    for kind, a, b, c in logic.nodes[logic.input_count + 1 :]:
        if kind == AND:
            value = values[a] & values[b]
        elif kind == XOR:
            value = values[a] ^ values[b] ^ values[c]
        else:
            value = values[a] & values[b] | values[c] & (values[a] | values[b])
        values += value, value ^ ones
    return values
