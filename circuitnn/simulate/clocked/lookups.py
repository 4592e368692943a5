"""Lays one cycle out as table look-ups, 64 side by side, on signals that are single bits in memory.

The memory is cache lines of 512 bits: the state, and then a word for each 64 inputs or look-ups.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from circuitnn.logic.literals import is_inverted, node_of
from circuitnn.logic.truth_tables import input_tables
from circuitnn.model.deadline import in_time
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.kernels.mapping import Program, rewired
from circuitnn.simulate.kernels.scheduling import schedule

LANES = 64
LINE_BITS = 512


class Lookup(NamedTuple):
    """A truth table of three inputs, and the place of each. It ignores those that are None."""

    table: int
    places: tuple[int | None, ...]


class Lookups:
    """`inner`, `outputs` and `next` are words of look-ups. Those of `inner` follow the inputs in memory."""

    def __init__(self, cone: Cone, program: Program) -> None:
        self._steps = steps = program.steps
        self.input_count = cone.input_count - cone.state_count
        self.state_lines = -(-cone.state_count // LINE_BITS)
        first = self.state_lines * LINE_BITS
        self._places = {1 + index: first + index for index in range(self.input_count)}
        self._places.update((1 + self.input_count + index, index) for index in range(cone.state_count))
        end = first + -(-self.input_count // LANES) * LANES

        levels = _levels(program)
        self.depth = 1 + len(levels)
        self.inner: list[list[Lookup]] = []
        for level in levels:
            for nodes in in_time(_words(level)):
                self.inner.append([self._lookup(*steps[node]) for node in nodes])
                self._places.update(zip(nodes, range(end, end + LANES), strict=False))
                end += LANES
        self.line_count = -(-end // LINE_BITS)
        results = [*map(self._result, in_time(program.outputs))]
        self.output_count = len(results) - cone.state_count
        self.outputs, self.next = _words(results[: self.output_count]), _words(results[self.output_count :])

    def _result(self, literal: int) -> Lookup:
        """An output repeats its node's look-up, which is cheaper than to store that and fetch it again."""
        node = node_of(literal)
        table, reads = self._steps.get(node, (input_tables(3)[0], (node,)) if node else (0, ()))
        return self._lookup(table ^ 0xFF * is_inverted(literal), reads)

    def _lookup(self, table: int, reads: Sequence[int]) -> Lookup:
        """Operands go in the order of their places, so that each of a word's three reads few lines."""
        places = [*map(self._places.__getitem__, reads), None, None, None][:3]
        a, b, c = *sorted(range(len(reads)), key=lambda i: self._places[reads[i]]), *range(len(reads), 3)
        return Lookup(rewired(table, (a, b, c), (0, 0, 0)), (places[a], places[b], places[c]))


def _levels(program: Program) -> list[list[int]]:
    """The steps that other steps read, by level. Those that are near in the circuit stay near."""
    operands = {node: reads for node, (_, reads) in program.steps.items()}
    read = {operand for reads in operands.values() for operand in reads}
    depths: dict[int, int] = {}
    levels = defaultdict(list)
    for node in in_time(schedule(operands, program.outputs)):
        if node in read:
            depths[node] = 1 + max(depths.get(operand, 0) for operand in operands[node])
            levels[depths[node]].append(node)
    return [levels[depth] for depth in sorted(levels)]


def _words[Item](items: list[Item]) -> list[list[Item]]:
    return [items[start : start + LANES] for start in range(0, len(items), LANES)]
