"""Covers a graph with templates, by priority cuts: first for depth or shared cost, then for exact cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import add
from typing import NamedTuple

from circuitnn.logic.graph import XOR, Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE
from circuitnn.logic.netlist import Netlist
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.passes.cuts import Cut, merged_cuts, own_cut
from circuitnn.synthesis.templates import Template, templates

WIDEST_CUT, _NARROW_CUT = 8, 4
# The new truth tables that a search may match: at the start, and for each node that it maps.
_FIRST_TABLES, _TABLES_A_NODE = 10_000, 6
# New weights may take a linear program, which costs as much as this many tables.
_TABLES_A_PROGRAM = 12
_CUTS_KEPT = 6
_MATCHES_KEPT = 10
_NO_DEADLINE = 1 << 60


class _Match(NamedTuple):
    leaves: tuple[int, ...]
    template: Template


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
    mapper = _Mapper(logic, outputs, rules)
    mapper.find_matches(budget)
    mapper.choose_by_shared_cost()
    mapper.choose_by_exact_cost()
    mapper.choose_by_exact_cost()
    return mapper.netlist()


class _Mapper:
    def __init__(self, logic: Logic, outputs: Sequence[int], rules: Rules) -> None:
        self.logic, self.outputs, self.rules = logic, outputs, rules
        count = len(logic.nodes)
        self.operations = range(logic.input_count + 1, count)
        self.matches: dict[int, list[_Match]] = {}
        self.chosen: dict[int, _Match] = {}
        self.arrivals = [0] * count
        self.deadlines = [_NO_DEADLINE] * count
        # How many chosen matches and outputs read each node, and how many are expected to.
        self.uses = [0] * count
        self.expected_uses = [0.0] * count
        # The cost of a node and of all below it, divided among its readers.
        self.shares = [0.0] * count
        for literal in [*outputs, *(operand for node in logic.nodes for operand in node[1:])]:
            self.expected_uses[literal >> 1] += 1

    def find_matches(self, budget: CutBudget) -> None:
        cuts = [[own_cut(node)] for node in range(len(self.logic.nodes))]
        carries: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        rank = self._speed if self.rules.goal == "depth" else self._thrift
        for node in self.operations:
            kind, *operands = self.logic.nodes[node]
            ranked: list[tuple[tuple[float, ...], _Match, Cut | None]] = []
            for cut in merged_cuts(self.logic.nodes[node], cuts, min(self.rules.fanin, budget.next_width())):
                budget.charge(cut, found := templates(cut.table, len(cut.leaves), self.rules))
                for template in found:
                    match = _Match(cut.leaves, template)
                    ranked.append((rank(match), match, cut))
            sources = tuple([operand >> 1 for operand in operands if operand])
            if kind == XOR:
                ranked += [(rank(match), match, None) for match in self._sum_bits(sources, carries[sources])]
            else:
                carries[sources].append(node)
            ranked.sort(key=lambda entry: entry[0])
            self.matches[node] = [match for _, match, _ in ranked[:_MATCHES_KEPT]]
            self.matches[node] += [
                m for _, m, _ in ranked[_MATCHES_KEPT:] if len(m.leaves) <= len(sources) + 1
            ]
            cuts[node] += [*dict.fromkeys(cut for _, _, cut in ranked if cut)][:_CUTS_KEPT]
            self._choose(node, ranked[0][1])
        self._review()

    def _sum_bits(self, sources: tuple[int, ...], carries: list[int]) -> Iterator[_Match]:
        """An XOR is one gate beside an AND or a majority of the same nodes: their sum, less twice that."""
        width = len(sources)
        for carry in carries:
            flips = [operand & 1 for operand in self.logic.nodes[carry][1 : width + 1]]
            literals = [2 * index + 2 + flip for index, flip in enumerate([*flips, 0])]
            gate = Inequality.at_least([*[1] * width, -2], literals, 1)
            if self.rules.admit(gate):
                gates = [gate.negated() if sum(flips) % 2 else gate]
                yield _Match((*sources, carry), Template.of(gates, width + 1, self.rules))

    def choose_by_shared_cost(self) -> None:
        for node in self.operations:
            self._choose(node, min(self._timely(node), key=self._thrift))
        self._review()

    def choose_by_exact_cost(self) -> None:
        """Try each match in place, and count what comes into use and what falls out of it."""
        for node in self.operations:
            if not self.uses[node]:
                self._choose(node, min(self._timely(node), key=self._added_cost))
                continue
            best = self.chosen[node]
            for match in self._timely(node):
                if match is not best:
                    change = self._use(match, 1) - self._use(best, -1)
                    if (change, len(match.leaves)) < (0, len(best.leaves)):
                        best = match
                    else:
                        self._use(best, 1)
                        self._use(match, -1)
            self._choose(node, best)
        self._review()

    def netlist(self) -> Netlist:
        netlist = Netlist(self.logic.input_count)
        literals = dict(enumerate([FALSE, *self.logic.inputs]))
        for node in self.operations:
            if self.uses[node]:
                leaves, template = self.chosen[node]
                literals[node] = netlist.add_all(template.gates, [literals[leaf] for leaf in leaves])
        netlist.set_outputs(literals[output >> 1] ^ output & 1 for output in self.outputs)
        return netlist.rebuilt()

    def _arrival(self, match: _Match) -> int:
        arrival: int = max(
            map(add, map(self.arrivals.__getitem__, match.leaves), match.template.delays), default=0
        )
        return arrival

    def _shared_cost(self, match: _Match) -> float:
        return sum(map(self.shares.__getitem__, match.leaves), match.template.price)

    def _speed(self, match: _Match) -> tuple[float, ...]:
        return self._arrival(match), len(match.leaves), self._shared_cost(match)

    def _thrift(self, match: _Match) -> tuple[float, ...]:
        return round(self._shared_cost(match), 6), len(match.leaves)

    def _added_cost(self, match: _Match) -> tuple[float, ...]:
        """For a node that is not in use, an estimate that needs no walk."""
        unused = [leaf for leaf in match.leaves if not self.uses[leaf] and leaf in self.chosen]
        return match.template.price + sum(self.chosen[x].template.price for x in unused), *self._thrift(match)

    def _timely(self, node: int) -> list[_Match]:
        deadline = self.deadlines[node]
        if deadline == _NO_DEADLINE:
            return self.matches[node]
        return [match for match in self.matches[node] if self._arrival(match) <= deadline]

    def _choose(self, node: int, match: _Match) -> None:
        self.chosen[node] = match
        self.arrivals[node] = self._arrival(match)
        self.shares[node] = self._shared_cost(match) / max(1.0, self.expected_uses[node])

    def _use(self, match: _Match, step: int) -> int:
        """Start (1) or stop (-1) using a match. Gives its price with that of all that starts or stops too."""
        uses, chosen = self.uses, self.chosen
        price, pending, edge = match.template.price, [*match.leaves], int(step > 0)
        while pending:
            node = pending.pop()
            uses[node] += step
            if uses[node] == edge and node in chosen:
                price += chosen[node].template.price
                pending += chosen[node].leaves
        return price

    def _review(self) -> None:
        """Count the uses of each node, and set the deadlines that keep the depth."""
        self.uses = [0] * len(self.uses)
        self.deadlines = [_NO_DEADLINE] * len(self.uses)
        timed = self.rules.goal == "depth"
        depth = max((self.arrivals[output >> 1] for output in self.outputs), default=0)
        for output in self.outputs:
            self.uses[output >> 1] += 1
            if timed:
                self.deadlines[output >> 1] = depth
        for node in reversed(self.operations):
            self.expected_uses[node] = (self.expected_uses[node] + 2 * self.uses[node]) / 3
            if self.uses[node]:
                leaves, template = self.chosen[node]
                for leaf, delay in zip(leaves, template.delays, strict=True):
                    self.uses[leaf] += 1
                    if timed:
                        self.deadlines[leaf] = min(self.deadlines[leaf], self.deadlines[node] - delay)
