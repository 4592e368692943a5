"""Runs of numbered assignments on Python integers: input i is bit i of the number."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from circuitnn.logic.truth_tables import input_tables


def counting_inputs(input_count: int, base: int, count: int) -> list[int]:
    """The inputs of `count` assignments from `base` up. The count is a power of two that divides the base."""
    varying = input_tables(count.bit_length() - 1)[:input_count]
    ones = (1 << count) - 1
    return [*varying, *(ones * (base >> bit & 1) for bit in range(len(varying), input_count))]


def lowest_hit(outputs: Iterable[int], base: int, start: int, stop: int) -> int | None:
    """Of the assignments from `base` up, the first in range(start, stop) at which an output is 1."""
    lowest = max(start, base)
    hits = reduce(or_, outputs, 0) >> lowest - base
    found = lowest + (hits & -hits).bit_length() - 1
    return found if hits and found < stop else None
