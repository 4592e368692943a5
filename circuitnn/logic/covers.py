"""Sums of products over a few signals, as netlists of look-up tables spell them, made small again."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from circuitnn.logic.graph import Logic
from circuitnn.logic.truth_tables import decompose, input_tables
from circuitnn.model.perceptron import Gate, Perceptron

_MOST_SIGNALS = 8


class Collapsed(NamedTuple):
    """A gate and the gates that it reads, as one graph over the signals that those read."""

    signals: tuple[str, ...]
    template: Logic
    output: int


def collapse(gate: Gate, gates: Mapping[str, Gate]) -> Collapsed | None:
    """If the gate combines three or more cubes over a few signals, a smaller graph of them all."""
    if len(gate.inputs) < 3 or not as_cube(gate.perceptron):
        return None
    cubes = [gates.get(name) for name in gate.inputs]
    cubes = [cube if cube and as_cube(cube.perceptron) else None for cube in cubes]
    reads = [cube.inputs if cube else (name,) for name, cube in zip(gate.inputs, cubes, strict=True)]
    signals = tuple(dict.fromkeys(name for names in reads for name in names))
    nodes = sum(map(len, reads)) - 1
    if len(signals) > _MOST_SIGNALS or nodes < len(signals):
        return None
    columns = dict(zip(signals, input_tables(len(signals)), strict=True))
    terms = [
        _cube_table(cube.perceptron, [columns[name] for name in names]) if cube else columns[names[0]]
        for cube, names in zip(cubes, reads, strict=True)
    ]
    table = _cube_table(gate.perceptron, terms) & (1 << (1 << len(signals))) - 1
    template, output = decompose(table, len(signals))
    return Collapsed(signals, template, output) if template.operation_count < nodes else None


@lru_cache(maxsize=4096)
def as_cube(perceptron: Perceptron) -> tuple[tuple[int, ...], int] | None:
    """The inversions of the inputs and of the output that make a gate an AND, if any do."""
    weights, bias, _ = perceptron
    lightest = min(map(abs, weights), default=0)
    highest = bias + sum(weight for weight in weights if weight > 0)
    lowest = bias + sum(weight for weight in weights if weight < 0)
    if 0 < highest <= lightest:
        return tuple([int(weight < 0) for weight in weights]), 0
    if lowest <= 0 < lowest + lightest:
        return tuple([int(weight > 0) for weight in weights]), 1
    return None


def _cube_table(perceptron: Perceptron, tables: list[int]) -> int:
    """Inversion makes a table negative: it has ones without end, for the caller to cut off."""
    shape = as_cube(perceptron)
    assert shape is not None
    product = -1
    for table, inverted in zip(tables, shape[0], strict=True):
        product &= ~table if inverted else table
    return ~product if shape[1] else product
