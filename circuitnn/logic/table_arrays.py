"""Truth tables held as integers (see `logic.truth_tables`): rearranged, and moved to and from arrays."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import input_literal, is_inverted, node_of
from circuitnn.logic.simulation import simulate
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.logic.truth_tables import input_tables
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Bits


def to_bits(tables: Sequence[int], rows: int) -> Bits:
    """Shaped (tables, rows)."""
    size = (rows + 7) // 8
    packed = np.frombuffer(b"".join([table.to_bytes(size, "little") for table in tables]), np.uint8)
    return np.unpackbits(packed.reshape(len(tables), size), axis=1, count=rows, bitorder="little")


def from_bits(bits: Bits | NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def row_numbers(rows: Bits) -> list[int]:
    """`from_bits` of each row."""
    packed = np.packbits(rows, axis=1, bitorder="little")
    data, size = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]


@lru_cache(maxsize=32)
def assignments(width: int) -> Bits:
    """The rows of a table, shaped (rows, inputs)."""
    return np.ascontiguousarray(to_bits(input_tables(width), 1 << width).T)


@lru_cache(maxsize=1 << 17)
def rewired(table: int, literals: tuple[int, ...], width: int) -> int:
    """The function with its input i fed from `literals[i]`, as a table over `width` new inputs."""
    return from_bits(to_bits([table], 1 << len(literals))[0].take(_source_rows(literals, width)))


@lru_cache(maxsize=1 << 12)
def _source_rows(literals: tuple[int, ...], width: int) -> NDArray[np.int32]:
    """For each row over the new inputs, the row over the old ones."""
    feeds, inverted = [0] * (width + 1), 0
    for index, literal in enumerate(literals):
        feeds[node_of(literal)] |= 1 << index
        inverted |= is_inverted(literal) << index
    return np.asarray(assignments(width) @ np.array(feeds[1:], np.int32) ^ inverted)


def restricted(table: int, width: int, inputs: Sequence[int]) -> int:
    """The table over some of its inputs, in the order given. The others are held at 0."""
    literals = {index: input_literal(position) for position, index in enumerate(inputs)}
    return rewired(table, tuple([literals.get(index, 0) for index in range(width)]), len(inputs))


def fired(weights: tuple[int, ...], threshold: int, tables: Sequence[int], rows: int) -> int:
    """The table of `Σ weight * table >= threshold`."""
    logic, output = _gate_logic(weights, threshold)
    return simulate(logic, tables, rows)[output]


@lru_cache(maxsize=1 << 14)
def _gate_logic(weights: tuple[int, ...], threshold: int) -> tuple[Logic, int]:
    logic = Logic(len(weights))
    return logic, lower_perceptron(logic, Perceptron.at_least(weights, threshold), logic.inputs)
