"""The small networks that are known for a truth table, within the limits."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from circuitnn.logic.truth_tables import support
from circuitnn.synthesis.cells import Cell, Rules
from circuitnn.synthesis.identification import identify, peel
from circuitnn.synthesis.pairs import PAIR_INPUTS, two_gates
from circuitnn.synthesis.sums import networks_of_sums
from circuitnn.synthesis.tables import all_ones, restricted


class Template(NamedTuple):
    """Cells that number their inputs from 1, and then each other. The last is the output."""

    cells: tuple[Cell, ...]
    price: int
    # For each input, the most gates between it and the output.
    delays: tuple[int, ...]

    @classmethod
    def of(cls, cells: Sequence[Cell], width: int, rules: Rules) -> "Template":
        delays = [0] * (width + len(cells) + 1)
        for node in reversed(range(width + 1, len(delays))):
            for source in cells[node - width - 1].inputs:
                delays[source] = max(delays[source], delays[node] + 1)
        return cls(tuple(cells), sum(map(rules.price, cells)), tuple(delays[1 : width + 1]))


@lru_cache(maxsize=1 << 17)
def templates(table: int, width: int, rules: Rules) -> tuple[Template, ...]:
    """The cheapest network, and the shallowest if that is another. The table needs all its inputs."""
    found = [
        Template.of(cells, width, rules) for cells in _networks(table, width) if all(map(rules.admit, cells))
    ]
    if len(found) < 2:
        return tuple(found)
    cheapest = min(found, key=lambda template: (template.price, sum(template.delays)))
    shallowest = min(found, key=lambda template: (sum(template.delays), template.price))
    return (cheapest, shallowest) if rules.goal == "depth" and shallowest != cheapest else (cheapest,)


def _networks(table: int, width: int) -> Iterator[list[Cell]]:
    if cell := identify(table, width):
        yield [cell]
        return
    # Inputs that settle the answer alone only add to the last gate.
    guards, rest = peel(table, width)
    inputs = sorted(support(rest, width))
    for cells in _core_networks(restricted(rest, width, inputs), len(inputs)):
        literals = [0, *(2 * node + 2 for node in [*inputs, *range(width, width + len(cells))])]
        *inner, last = (cell.renamed(literals) for cell in cells)
        yield [*inner, last.guarded(guards)]


@lru_cache(maxsize=1 << 16)
def _core_networks(table: int, width: int) -> list[Sequence[Cell]]:
    if width <= PAIR_INPUTS and (pair := two_gates(table, width)):
        return [pair]
    return [*networks_of_sums(table, table ^ all_ones(width), width)]
