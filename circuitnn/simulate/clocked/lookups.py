"""Lays one cycle out as table look-ups, a word of them side by side, on signals that are single bits.

The memory is lines, each as many bits as one shuffle can pick from. It holds the state, a word for each
word of inputs or look-ups, and the next state.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from circuitnn.logic.literals import is_inverted, node_of
from circuitnn.logic.truth_tables import input_tables
from circuitnn.model.deadline import in_time
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.kernels.mapping import Program, reordered
from circuitnn.simulate.kernels.scheduling import schedule


class Lookup(NamedTuple):
    """A truth table of three inputs, and the place of each. It ignores those that are None."""

    table: int
    places: tuple[int | None, ...]


class Lookups:
    """`inner`, `outputs` and `next` are words of look-ups. Those of `inner` follow the inputs in memory."""

    def __init__(self, cone: Cone, program: Program, lanes: int, line_bits: int) -> None:
        self._steps = steps = program.steps
        self.input_count = cone.input_count - cone.state_count
        self.state_lines = -(-cone.state_count // line_bits)
        first = self.state_lines * line_bits
        self._places = {1 + index: first + index for index in range(self.input_count)}
        self._places.update((1 + self.input_count + index, index) for index in range(cone.state_count))
        end = first + -(-self.input_count // lanes) * lanes

        levels = _levels(program)
        self.depth = 1 + len(levels)
        self.inner: list[list[Lookup]] = []
        for level in levels:
            for nodes in in_time(batched(level, lanes, strict=False)):
                self.inner.append([self._lookup(*steps[node]) for node in nodes])
                self._places.update(zip(nodes, range(end, end + lanes), strict=False))
                end += lanes
        self.line_count = -(-end // line_bits)
        results = [*map(self._result, in_time(program.outputs))]
        output_count = len(results) - cone.state_count
        self.outputs = [*batched(results[:output_count], lanes, strict=False)]
        self.next = [*batched(results[output_count:], lanes, strict=False)]
        self.shuffle_count = sum(
            _shuffle_count(word, line_bits) for word in in_time([*self.inner, *self.outputs, *self.next])
        )

    def _result(self, literal: int) -> Lookup:
        """An output repeats its node's look-up, which is cheaper than to store that and fetch it again."""
        node = node_of(literal)
        table, reads = self._steps.get(node, (input_tables(3)[0], (node,)) if node else (0, ()))
        return self._lookup(table ^ 0xFF * is_inverted(literal), reads)

    def _lookup(self, table: int, reads: Sequence[int]) -> Lookup:
        """Operands go in the order of their places, so that each of a word's three reads few lines."""
        places = [*map(self._places.__getitem__, reads), None, None, None][:3]
        a, b, c = *sorted(range(len(reads)), key=lambda i: self._places[reads[i]]), *range(len(reads), 3)
        return Lookup(reordered(table, (a, b, c), (0, 0, 0)), (places[a], places[b], places[c]))


def _shuffle_count(word: Sequence[Lookup], line_bits: int) -> int:
    """Each operand takes one for each line that it reads."""
    operands = zip(*(lookup.places for lookup in word), strict=True)
    return sum(len({place // line_bits for place in places if place is not None}) for places in operands)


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
