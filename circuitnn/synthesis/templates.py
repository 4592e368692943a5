"""The small networks that are known for a truth table, within the limits."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, input_literal
from circuitnn.logic.table_arrays import restricted
from circuitnn.logic.truth_tables import all_ones, support
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.identification import decision_list, identify, peel
from circuitnn.synthesis.two_gates import PAIR_INPUTS, two_gates
from circuitnn.synthesis.weighted_sums import networks_of_sums


class Template(NamedTuple):
    """Gates that number their inputs from 1, and then each other. The last is the output."""

    gates: tuple[Inequality, ...]
    price: int
    # For each input, the most gates between it and the output.
    delays: tuple[int, ...]

    @classmethod
    def of(cls, gates: Sequence[Inequality], width: int, rules: Rules) -> Template:
        delays = [0] * (width + len(gates) + 1)
        for node in reversed(range(width + 1, len(delays))):
            for source in gates[node - width - 1].inputs:
                delays[source] = max(delays[source], delays[node] + 1)
        return cls(tuple(gates), sum(map(rules.price, gates)), tuple(delays[1 : width + 1]))


@lru_cache(maxsize=1 << 17)
def templates(table: int, width: int, rules: Rules) -> tuple[Template, ...]:
    """The cheapest network, and the shallowest if that is another. The table needs all its inputs."""
    found = [
        Template.of(gates, width, rules) for gates in _networks(table, width) if all(map(rules.admit, gates))
    ]
    if len(found) < 2:
        return tuple(found)
    cheapest = min(found, key=lambda template: (template.price, sum(template.delays)))
    shallowest = min(found, key=lambda template: (sum(template.delays), template.price))
    return (cheapest, shallowest) if rules.goal == "depth" and shallowest != cheapest else (cheapest,)


def _networks(table: int, width: int) -> Iterator[list[Inequality]]:
    if gate := identify(table, width):
        yield [gate]
        return
    # Inputs that settle the answer alone only add to the last gate.
    guards, rest = peel(table, width)
    inputs = sorted(support(rest, width))
    for gates in _core_networks(restricted(rest, width, inputs), len(inputs)):
        literals = [FALSE, *(input_literal(node) for node in [*inputs, *range(width, width + len(gates))])]
        *inner, last = (gate.renamed(literals) for gate in gates)
        yield [*inner, decision_list(guards, last)]


@lru_cache(maxsize=1 << 16)
def _core_networks(table: int, width: int) -> list[Sequence[Inequality]]:
    if width <= PAIR_INPUTS and (pair := two_gates(table, width)):
        return [pair]
    return [*networks_of_sums(table, table ^ all_ones(width), width)]
