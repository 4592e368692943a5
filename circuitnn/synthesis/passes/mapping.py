"""Covers a graph with templates, by priority cuts: first for depth or area flow, then for exact area."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import add
from typing import NamedTuple

from circuitnn.logic.cuts import Cut, merged_cuts, trivial_cut
from circuitnn.logic.graph import XOR, Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import FALSE, copy_of, input_literal, is_inverted, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.templates import Template, templates

WIDEST_CUT, _NARROW_CUT = 8, 4
# The budget for matching truth tables not met before: its size at first, and what each node adds to it.
_FIRST_TABLES, _TABLES_A_NODE = 10_000, 6
# New weights may take a linear program, which costs as much as this many tables.
_TABLES_A_PROGRAM = 12
_CUTS_KEPT = 6
_MATCHES_KEPT = 10
_UNCONSTRAINED = 1 << 60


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
    mapper.recover_area_flow()
    mapper.recover_exact_area()
    mapper.recover_exact_area()
    return mapper.netlist()


class _Mapper:
    def __init__(self, logic: Logic, outputs: Sequence[int], rules: Rules) -> None:
        self.logic, self.outputs, self.rules = logic, outputs, rules
        count = len(logic.nodes)
        self.operations = range(logic.input_count + 1, count)
        self.matches: dict[int, list[_Match]] = {}
        self.chosen: dict[int, _Match] = {}
        self.arrivals = [0] * count
        self.required_times = [_UNCONSTRAINED] * count
        # How many chosen matches and outputs read each node, and how many are expected to.
        self.references = [0] * count
        self.expected_references = [0.0] * count
        # The cost of a node and of all below it, divided among its readers.
        self.area_flows = [0.0] * count
        for literal in [*outputs, *(operand for node in logic.nodes for operand in node[1:])]:
            self.expected_references[node_of(literal)] += 1

    def find_matches(self, budget: CutBudget) -> None:
        cuts = [[trivial_cut(node)] for node in range(len(self.logic.nodes))]
        carries: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        rank = self._delay_rank if self.rules.goal == "depth" else self._area_rank
        for node in self.operations:
            kind, *operands = self.logic.nodes[node]
            ranked: list[tuple[tuple[float, ...], _Match, Cut | None]] = []
            for cut in merged_cuts(self.logic.nodes[node], cuts, min(self.rules.fanin, budget.next_width())):
                budget.charge(cut, found := templates(cut.table, len(cut.leaves), self.rules))
                for template in found:
                    match = _Match(cut.leaves, template)
                    ranked.append((rank(match), match, cut))
            sources = tuple([node_of(operand) for operand in operands if operand])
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
        self._update_references()

    def _sum_bits(self, sources: tuple[int, ...], carries: list[int]) -> Iterator[_Match]:
        """An XOR is one gate beside an AND or a majority of the same nodes: their sum, less twice that."""
        width = len(sources)
        for carry in carries:
            flips = [is_inverted(operand) for operand in self.logic.nodes[carry][1 : width + 1]]
            literals = [input_literal(index, flip) for index, flip in enumerate([*flips, 0])]
            gate = Inequality.at_least([*[1] * width, -2], literals, 1)
            if self.rules.admit(gate):
                gates = [gate.negated() if sum(flips) % 2 else gate]
                yield _Match((*sources, carry), Template.of(gates, width + 1, self.rules))

    def recover_area_flow(self) -> None:
        for node in self.operations:
            self._choose(node, min(self._feasible(node), key=self._area_rank))
        self._update_references()

    def recover_exact_area(self) -> None:
        """Try each match in place, and count what comes into use and what falls out of it."""
        for node in self.operations:
            if not self.references[node]:
                self._choose(node, min(self._feasible(node), key=self._added_cost))
                continue
            best = self.chosen[node]
            for match in self._feasible(node):
                if match is not best:
                    change = self._reference(match, 1) - self._reference(best, -1)
                    if (change, len(match.leaves)) < (0, len(best.leaves)):
                        best = match
                    else:
                        self._reference(best, 1)
                        self._reference(match, -1)
            self._choose(node, best)
        self._update_references()

    def netlist(self) -> Netlist:
        netlist = Netlist(self.logic.input_count)
        literals = dict(enumerate([FALSE, *self.logic.inputs]))
        for node in self.operations:
            if self.references[node]:
                leaves, template = self.chosen[node]
                literals[node] = netlist.add_all(template.gates, [literals[leaf] for leaf in leaves])
        netlist.set_outputs(copy_of(literals, output) for output in self.outputs)
        return netlist.rebuilt()

    def _arrival(self, match: _Match) -> int:
        arrival: int = max(
            map(add, map(self.arrivals.__getitem__, match.leaves), match.template.delays), default=0
        )
        return arrival

    def _area_flow(self, match: _Match) -> float:
        return sum(map(self.area_flows.__getitem__, match.leaves), match.template.price)

    def _delay_rank(self, match: _Match) -> tuple[float, ...]:
        return self._arrival(match), len(match.leaves), self._area_flow(match)

    def _area_rank(self, match: _Match) -> tuple[float, ...]:
        return round(self._area_flow(match), 6), len(match.leaves)

    def _added_cost(self, match: _Match) -> tuple[float, ...]:
        """For a node that is not in use, an estimate that needs no walk."""
        unused = [leaf for leaf in match.leaves if not self.references[leaf] and leaf in self.chosen]
        return match.template.price + sum(self.chosen[x].template.price for x in unused), *self._area_rank(
            match
        )

    def _feasible(self, node: int) -> list[_Match]:
        required = self.required_times[node]
        if required == _UNCONSTRAINED:
            return self.matches[node]
        return [match for match in self.matches[node] if self._arrival(match) <= required]

    def _choose(self, node: int, match: _Match) -> None:
        self.chosen[node] = match
        self.arrivals[node] = self._arrival(match)
        self.area_flows[node] = self._area_flow(match) / max(1.0, self.expected_references[node])

    def _reference(self, match: _Match, step: int) -> int:
        """Start (1) or stop (-1) using a match. Gives its price with that of all that starts or stops too."""
        references, chosen = self.references, self.chosen
        price, pending, edge = match.template.price, [*match.leaves], int(step > 0)
        while pending:
            node = pending.pop()
            references[node] += step
            if references[node] == edge and node in chosen:
                price += chosen[node].template.price
                pending += chosen[node].leaves
        return price

    def _update_references(self) -> None:
        """Count the references of each node, and set the required times that keep the depth."""
        self.references = [0] * len(self.references)
        self.required_times = [_UNCONSTRAINED] * len(self.references)
        timed = self.rules.goal == "depth"
        depth = max((self.arrivals[node_of(output)] for output in self.outputs), default=0)
        for output in self.outputs:
            self.references[node_of(output)] += 1
            if timed:
                self.required_times[node_of(output)] = depth
        for node in reversed(self.operations):
            self.expected_references[node] = (self.expected_references[node] + 2 * self.references[node]) / 3
            if self.references[node]:
                leaves, template = self.chosen[node]
                for leaf, delay in zip(leaves, template.delays, strict=True):
                    self.references[leaf] += 1
                    if timed:
                        self.required_times[leaf] = min(
                            self.required_times[leaf], self.required_times[node] - delay
                        )
