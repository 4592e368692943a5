"""Gates that equal a plain sum of earlier gates, which a reader can add up itself, a level sooner.

The sum bit of a full adder is [s >= 1] - [s >= 2] + [s >= 3], where s counts the addends. A multiplexer is
the sum of its ANDs, since no two of them fire together.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, input_literals, is_inverted, literal_of, negate, node_of, table_of
from circuitnn.logic.table_arrays import fired
from circuitnn.logic.truth_tables import all_ones, input_tables
from circuitnn.synthesis.identification import identify

# A form is found from truth tables on this many leaves. With more inner gates, few readers have room for it.
_MOST_LEAVES, _MOST_INNER = 12, 8


class LinearForm(NamedTuple):
    """The sum of some literals, less a constant. It is 0 or 1 on every input of the circuit."""

    literals: tuple[int, ...]
    offset: int

    @property
    def gate(self) -> Inequality:
        return Inequality.at_least([1] * len(self.literals), self.literals, self.offset + 1)


def with_forms(gate: Inequality, forms: Mapping[int, LinearForm]) -> Inequality:
    """The gate with each of these nodes replaced by its form."""
    weights, literals, threshold = list[int](), list[int](), gate.threshold
    for weight, literal in zip(gate.weights, gate.literals, strict=True):
        terms, offset = forms.get(node_of(literal)) or ((literal_of(node_of(literal)),), 0)
        if is_inverted(literal):
            threshold, weight = threshold - weight, -weight
        weights += [weight] * len(terms)
        literals += terms
        threshold += weight * offset
    return Inequality.at_least(weights, literals, threshold)


def as_sum(gate: Inequality, gates: Mapping[int, Inequality]) -> tuple[LinearForm, list[Inequality]] | None:
    """A form on the gate's inner gates, and the new gates that must be added to it to equal the gate.

    An inner gate is one that it reads, and that shares an input with it or with another inner gate.
    """
    read = {node: set(gates[node].inputs) for node in gate.inputs if node in gates}
    below = set[int]().union(*read.values())
    # An input that another input reads must be a leaf.
    last = [node for node in read if node not in below]
    direct = [node for node in last if not read[node].isdisjoint(gate.inputs)]
    readings = Counter(chain(gate.inputs, *map(read.__getitem__, last)))
    sharing = [node for node in last if any(readings[source] > 1 for source in read[node])]
    for inner in filter(None, dict.fromkeys([tuple(direct), tuple(sharing)])):
        leaves = sorted(set(gate.inputs).union(*map(read.__getitem__, inner)).difference(inner))
        if len(leaves) > _MOST_LEAVES or len(inner) > _MOST_INNER:
            continue
        nodes = [*leaves, *inner]
        local = dict(zip(nodes, input_literals(len(nodes)), strict=True))
        local_inner = tuple([gates[node].through(local) for node in inner])
        if found := _remainder(gate.through(local), local_inner, len(leaves)):
            offset, remainder = found
            literals = tuple([literal for literal in gate.literals if node_of(literal) in inner])
            copies = [FALSE, *map(literal_of, leaves)]
            return LinearForm(literals, offset), [each.through(copies) for each in remainder]
    return None


@lru_cache(maxsize=1 << 14)
def _remainder(
    gate: Inequality, inner: Sequence[Inequality], width: int
) -> tuple[int, list[Inequality]] | None:
    """The gate less the inner literals, as a sum of gates on the leaves less a constant, if it is one."""
    ones, tables = all_ones(width), [0, *input_tables(width)]
    for each in *inner, gate:
        operands = [table_of(tables, literal, ones) for literal in each.literals]
        tables.append(fired(each.weights, each.threshold, operands, 1 << width))
    # Count the gate and the complement of each inner literal. `reached[k]` is where the count is k or more.
    reached = [ones, tables[-1]]
    for literal in gate.literals:
        if node_of(literal) > width:
            addend = table_of(tables, negate(literal), ones)
            reached = [ones, *(at | under & addend for under, at in pairwise([*reached, 0]))]
    found = [identify(table, width) for table in reached if table not in (0, ones)]
    return (len(inner) + 1 - reached.count(ones), [*filter(None, found)]) if all(found) else None
