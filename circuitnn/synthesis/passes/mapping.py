"""Covers a graph with templates, by priority cuts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter

from circuitnn.logic.cuts import Cut, merged_cuts, trivial_cut
from circuitnn.logic.graph import XOR, Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_literal, is_inverted, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.passes.covering import Covering, Match
from circuitnn.synthesis.templates import Template, templates

WIDEST_CUT, _NARROW_CUT = 8, 4
# The budget for matching truth tables not met before: its size at first, and what each node adds to it.
_FIRST_TABLES, _TABLES_A_NODE = 10_000, 6
# New weights may take a linear program, which costs as much as this many tables.
_TABLES_A_PROGRAM = 12
_CUTS_KEPT = 6
_MATCHES_KEPT = 10


class CutBudget:
    """Narrows the cuts while matching them costs more than usual, as it does in random logic.

    Work is counted in truth tables that were not met before, whatever the caches hold.
    """

    def __init__(self) -> None:
        self._left = _FIRST_TABLES
        self._tables: set[int] = set()
        self._weights: set[tuple[tuple[int, ...], int]] = set()

    def next_width(self) -> int:
        """The most leaves for the cuts of one more node."""
        self._left += _TABLES_A_NODE
        return WIDEST_CUT if self._left > 0 else _NARROW_CUT

    def charge(self, cut: Cut, found: Sequence[Template]) -> None:
        if len(cut.leaves) > _NARROW_CUT and cut.table not in self._tables:
            self._tables.add(cut.table)
            self._left -= 1
            for gate in (template.gates[-1] for template in found):
                if (gate.weights, gate.threshold) not in self._weights:
                    self._weights.add((gate.weights, gate.threshold))
                    self._left -= _TABLES_A_PROGRAM


def map_logic(logic: Logic, outputs: Sequence[int], rules: Rules, budget: CutBudget) -> Netlist:
    """Every node by itself must have a template within the limits, as an AND always has."""
    edges = (operand for node in logic.nodes for operand in node[1:])
    covering = Covering(logic.input_count, len(logic.nodes), edges, outputs, rules)
    cuts = [[trivial_cut(node)] for node in range(len(logic.nodes))]
    carries: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    rank = covering.delay_rank if rules.goal == "depth" else covering.area_rank
    for node in range(logic.input_count + 1, len(logic.nodes)):
        kind, *operands = logic.nodes[node]
        ranked: list[tuple[tuple[float, ...], Match, Cut | None]] = []
        for cut in merged_cuts(logic.nodes[node], cuts, min(rules.fanin, budget.next_width())):
            budget.charge(cut, found := templates(cut.table, len(cut.leaves), rules))
            for template in found:
                match = Match(cut.leaves, template)
                ranked.append((rank(match), match, cut))
        sources = tuple([node_of(operand) for operand in operands if operand])
        if kind == XOR:
            ranked += [
                (rank(match), match, None) for match in _sum_bits(logic, sources, carries[sources], rules)
            ]
        else:
            carries[sources].append(node)
        ranked.sort(key=itemgetter(0))
        matches = [match for _, match, _ in ranked[:_MATCHES_KEPT]]
        matches += [match for _, match, _ in ranked[_MATCHES_KEPT:] if len(match.leaves) <= len(sources) + 1]
        cuts[node] += [*dict.fromkeys(cut for _, _, cut in ranked if cut)][:_CUTS_KEPT]
        covering.offer(node, matches)
    return covering.netlist()


def _sum_bits(logic: Logic, sources: tuple[int, ...], carries: list[int], rules: Rules) -> Iterator[Match]:
    """An XOR is one gate beside an AND or a majority of the same nodes: their sum, less twice that."""
    width = len(sources)
    for carry in carries:
        flips = [is_inverted(operand) for operand in logic.nodes[carry][1 : width + 1]]
        literals = [input_literal(index, flip) for index, flip in enumerate([*flips, 0])]
        gate = Inequality.at_least([*[1] * width, -2], literals, 1)
        if rules.admit(gate):
            gates = [gate.negated() if sum(flips) % 2 else gate]
            yield Match((*sources, carry), Template.of(gates, width + 1, rules))
