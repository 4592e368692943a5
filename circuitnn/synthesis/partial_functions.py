"""Incompletely specified functions as on-sets and off-sets, and the care sets that `assume` gives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from circuitnn.logic.graph import AND, Logic
from circuitnn.logic.literals import TRUE, input_literal, is_inverted, node_of
from circuitnn.logic.simulation import simulate
from circuitnn.logic.table_arrays import from_bits, rewired, to_bits
from circuitnn.logic.truth_tables import cofactors, input_tables
from circuitnn.model.ordering import reachable
from circuitnn.model.ports import Bits
from circuitnn.simulate.engine import Engine

# Up to this many inputs, a function is held as a table.
TABLE_INPUTS = 16


class PartialFunction(NamedTuple):
    """Input vectors, as `rows` bits for each input, and for each output the rows where it must be 1 and 0."""

    rows: int
    inputs: Sequence[int]
    outputs: Sequence[tuple[int, int]]

    @classmethod
    def at(cls, vectors: Bits, logic: Logic, on_off_sets: Sequence[tuple[int, int]]) -> PartialFunction:
        results = Engine(logic, [literal for pair in on_off_sets for literal in pair]).run(vectors)
        tables = [from_bits(column) for column in results.T]
        inputs = [from_bits(column) for column in vectors.T]
        return cls(len(vectors), inputs, list(zip(tables[::2], tables[1::2], strict=True)))

    @property
    def is_truth_table(self) -> bool:
        return self.rows == 1 << len(self.inputs) and tuple(self.inputs) == input_tables(len(self.inputs))

    @property
    def has_dont_cares(self) -> bool:
        return any((on | off).bit_count() < self.rows for on, off in self.outputs)

    def examples(self, on: int, off: int) -> tuple[Bits, Bits]:
        """The vectors that are on or off, and which are on."""
        bits = to_bits([on, on | off, *self.inputs], self.rows)
        kept = np.flatnonzero(bits[1])
        return bits[2:, kept].T, bits[0, kept]


class CareSet(NamedTuple):
    """A table over some input nodes, which is 1 on every vector that matters."""

    inputs: tuple[int, ...]
    table: int

    def on(self, leaves: Sequence[int]) -> int:
        """The values of some nodes that it allows, as a table over them."""
        table = self.table
        for index, node in enumerate(self.inputs):
            if node not in leaves:
                low, high = cofactors(table, len(self.inputs), index)
                table = low | high
        literals = tuple([input_literal(leaves.index(node)) if node in leaves else 0 for node in self.inputs])
        return rewired(table, literals, len(leaves))


def care_sets_of(logic: Logic, assumed: int) -> list[CareSet]:
    """The terms of a conjunction that are narrow enough for a table."""
    found = []

    def split(literal: int) -> Sequence[int]:
        inputs = [node for node in logic.cone([literal]) if node <= logic.input_count]
        kind, a, b, _ = logic.nodes[node_of(literal)]
        if len(inputs) <= TABLE_INPUTS:
            columns = dict(zip(inputs, input_tables(len(inputs)), strict=True))
            term, (output,) = logic.trimmed([literal])
            values = [columns.get(node, 0) for node in range(1, logic.input_count + 1)]
            found.append(CareSet(tuple(inputs), simulate(term, values, 1 << len(inputs))[output]))
            return ()
        return (a, b) if kind == AND and not is_inverted(literal) else ()

    reachable({assumed} - {TRUE}, split)
    return found
