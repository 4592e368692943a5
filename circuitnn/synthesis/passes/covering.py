"""Chooses one of each node's matches: first for depth or area flow, then for exact area at that depth."""

from collections.abc import Iterable, Sequence
from operator import add
from typing import NamedTuple

from circuitnn.logic.literals import FALSE, copy_of, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.templates import Template

_UNCONSTRAINED = 1 << 60


class Match(NamedTuple):
    """A way to compute a node from earlier ones."""

    leaves: tuple[int, ...]
    template: Template


class Covering:
    """`edges` has a literal for each reading of a node, from which sharing is first estimated."""

    def __init__(
        self, input_count: int, count: int, edges: Iterable[int], outputs: Sequence[int], rules: Rules
    ) -> None:
        self.input_count, self.outputs, self.rules = input_count, outputs, rules
        self.matches: dict[int, list[Match]] = {}
        self.chosen: dict[int, Match] = {}
        self.arrivals = [0] * count
        self.required_times = [_UNCONSTRAINED] * count
        # How many chosen matches and outputs read each node, and how many are expected to.
        self.references = [0] * count
        self.expected_references = [0.0] * count
        # The cost of a node and of all below it, divided among its readers.
        self.area_flows = [0.0] * count
        for literal in [*outputs, *edges]:
            self.expected_references[node_of(literal)] += 1

    def offer(self, node: int, matches: list[Match]) -> None:
        """Give the next node, in topological order, its matches. The first is chosen for now."""
        self.matches[node] = matches
        self._choose(node, matches[0])

    def netlist(self) -> Netlist:
        self._update_references()
        self._recover_area_flow()
        self._recover_exact_area()
        self._recover_exact_area()
        return self._netlist()

    def _recover_area_flow(self) -> None:
        for node in self.matches:
            self._choose(node, min(self._feasible(node), key=self.area_rank))
        self._update_references()

    def _recover_exact_area(self) -> None:
        """Try each match in place, and count what comes into use and what falls out of it."""
        for node in self.matches:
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

    def _netlist(self) -> Netlist:
        netlist = Netlist(self.input_count)
        literals = dict(enumerate([FALSE, *netlist.inputs]))
        for node in self.matches:
            if self.references[node]:
                leaves, template = self.chosen[node]
                literals[node] = netlist.add_all(template.gates, [literals[leaf] for leaf in leaves])
        netlist.set_outputs(copy_of(literals, output) for output in self.outputs)
        return netlist.rebuilt()

    def _arrival(self, match: Match) -> int:
        arrival: int = max(
            map(add, map(self.arrivals.__getitem__, match.leaves), match.template.delays), default=0
        )
        return arrival

    def _area_flow(self, match: Match) -> float:
        return sum(map(self.area_flows.__getitem__, match.leaves), match.template.price)

    def delay_rank(self, match: Match) -> tuple[float, ...]:
        return self._arrival(match), len(match.leaves), self._area_flow(match)

    def area_rank(self, match: Match) -> tuple[float, ...]:
        return round(self._area_flow(match), 6), len(match.leaves)

    def _added_cost(self, match: Match) -> tuple[float, ...]:
        """For a node that is not in use, an estimate that needs no walk."""
        unused = [leaf for leaf in match.leaves if not self.references[leaf] and leaf in self.chosen]
        return match.template.price + sum(self.chosen[x].template.price for x in unused), *self.area_rank(
            match
        )

    def _feasible(self, node: int) -> list[Match]:
        required = self.required_times[node]
        if required == _UNCONSTRAINED:
            return self.matches[node]
        return [match for match in self.matches[node] if self._arrival(match) <= required]

    def _choose(self, node: int, match: Match) -> None:
        self.chosen[node] = match
        self.arrivals[node] = self._arrival(match)
        self.area_flows[node] = self._area_flow(match) / max(1.0, self.expected_references[node])

    def _reference(self, match: Match, step: int) -> int:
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
        for node in reversed(self.matches):
            self.expected_references[node] = (self.expected_references[node] + 2 * self.references[node]) / 3
            if self.references[node]:
                leaves, template = self.chosen[node]
                for leaf, delay in zip(leaves, template.delays, strict=True):
                    self.references[leaf] += 1
                    if timed:
                        self.required_times[leaf] = min(
                            self.required_times[leaf], self.required_times[node] - delay
                        )
