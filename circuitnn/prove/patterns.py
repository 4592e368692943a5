"""Simulation of every node on Python integers: bit j of a value belongs to vector j."""

from collections.abc import Sequence
from functools import lru_cache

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


@lru_cache(maxsize=32)
def every_assignment(width: int) -> tuple[int, ...]:
    """The inputs of all 2^width vectors, where input i is bit i of the vector's number."""
    columns: list[int] = []
    for index in range(width):
        half = 1 << index
        columns = [*(column | column << half for column in columns), ((1 << half) - 1) << half]
    return tuple(columns)


def lowest_bit(value: int) -> int:
    return (value & -value).bit_length() - 1
