"""Re-expresses gates over signals that exist already, so that other gates are no longer needed."""

from collections.abc import Callable, Collection, Sequence
from itertools import islice
from random import Random

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.netlist import Netlist
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.partial_functions import CareSet, PartialFunction
from circuitnn.synthesis.passes.fitting import MOST_COLUMNS, fit_decision_list, fit_weights
from circuitnn.synthesis.passes.windows import WholeWindow, Window, window_around

_MOST_READERS = 4
# Levels are spread out, so that raising one seldom raises those above it.
_LEVEL_GAP = 16


class Resubstitution:
    """Edits a netlist in place. For the goal of depth, no gate is allowed past its level.

    Given the function, it works on the whole netlist until it has evaluated so many connections. That
    costs the square of the size. From then on it works in small windows.
    """

    def __init__(
        self,
        netlist: Netlist,
        rules: Rules,
        function: PartialFunction | None,
        care_sets: Sequence[CareSet],
        evaluations: int,
    ) -> None:
        self.netlist, self.rules, self.care_sets = netlist, rules, care_sets
        self.whole = function and WholeWindow(netlist, function)
        self.evaluations_left = evaluations
        self.timed = rules.goal == "depth"
        if not self.timed:
            netlist.levels = [_LEVEL_GAP * level for level in netlist.levels]
        # The gates near a change, which are worth another try.
        self.stale = set(netlist.gates)

    def remove_gates(self) -> None:
        """Try to do without each gate, until that fails for all."""
        while self.stale:
            self._visit(self._try_removal)

    def perturb(self, rng: Random) -> None:
        """Give gates other inputs at no cost, which opens new ways to remove some."""
        self._visit(lambda node: self._try_other_form(node, rng))

    def reduce_levels(self) -> None:
        """Move each gate to a lower level if it can do without its latest inputs."""
        self._visit(self._try_earlier)

    def _visit(self, attempt: Callable[[int], None]) -> None:
        netlist = self.netlist
        order = sorted(netlist.gates, key=netlist.levels.__getitem__)
        if self.timed:
            netlist.postpone(order)
            order.sort(key=netlist.levels.__getitem__)
        for node in order:
            if self.whole:
                self.evaluations_left -= self.whole.evaluations
                self.whole.evaluations = 0
                if self.evaluations_left <= 0:
                    self.whole = None
            if node in netlist.gates and len(netlist.gates[node].inputs) < 2:
                # Bypassing one of its inputs has made it a wire or a constant too.
                self._clean_up({node: netlist.gates[node]})
            elif node in netlist.gates:
                attempt(node)
            if self.timed and node in netlist.gates:
                netlist.levels[node] = netlist.level_of(netlist.gates[node])
        self.stale.intersection_update(netlist.gates)

    def _window(self, roots: Sequence[int]) -> Window | None:
        return self.whole or window_around(self.netlist, roots, self.care_sets)

    def _try_removal(self, node: int) -> None:
        if node not in self.stale:
            return
        self.stale.discard(node)
        netlist = self.netlist
        readers = sorted(netlist.readers[node], key=netlist.levels.__getitem__, reverse=True)
        removable = node not in netlist.drives and len(readers) <= _MOST_READERS
        window = self._window([node, *readers]) if removable else None
        if window and self._resubstitute_readers(window, node, readers):
            return
        if window := window or self._window([node]):
            self._refit(window, node, self.rules._replace(fanin=len(netlist.gates[node].inputs)))

    def _resubstitute_readers(self, window: Window, node: int, readers: Sequence[int]) -> bool:
        """Re-express every reader without the node, or leave them all as they were."""
        netlist = self.netlist
        before = {reader: netlist.gates[reader] for reader in readers}
        tables, read = window.tables, set[int]()
        saving = self.rules.price(netlist.gates[node])
        for index, reader in enumerate(readers):
            # Readers still to come are better left free to read this one.
            read.update(before[reader].inputs)
            on, off, signals = self._care_and_divisors(
                window, reader, {node, *readers[index:]} - (read - {node})
            )
            gate = fit_decision_list(on, off, signals, self.rules, None) or fit_weights(
                on, off, self._near(signals, [reader, node]), window.rows, self.rules
            )
            saving += self.rules.price(before[reader]) - self.rules.price(gate) if gate else 0
            if gate is None or saving < 0:
                for done in reversed(readers[:index]):
                    netlist.rewire(done, before[done])
                window.tables = tables
                return False
            self._apply(window, reader, gate)
        self._clean_up(before)
        return True

    def _refit(self, window: Window, node: int, rules: Rules) -> None:
        old = self.netlist.gates[node]
        on, off, signals = self._care_and_divisors(window, node)
        gate = fit_decision_list(on, off, signals, rules, None)
        if gate and len(gate.inputs) < len(old.inputs) and self.rules.price(gate) <= self.rules.price(old):
            self._apply(window, node, gate)
            self._clean_up({node: old})

    def _try_other_form(self, node: int, rng: Random) -> None:
        if window := self._window([node]):
            old = self.netlist.gates[node]
            on, off, signals = self._care_and_divisors(window, node, [rng.choice(old.inputs)])
            gate = fit_decision_list(on, off, signals, self.rules, rng)
            if gate and self.rules.price(gate) <= self.rules.price(old):
                self._apply(window, node, gate)
                self._clean_up({node: old})

    def _try_earlier(self, node: int) -> None:
        netlist, old = self.netlist, self.netlist.gates[node]
        level = netlist.level_of(old) - 1
        latest = [source for source in old.inputs if netlist.levels[source] == level]
        if level and (window := self._window([node, *latest])):
            on, off, signals = self._care_and_divisors(window, node)
            signals = {other: table for other, table in signals.items() if netlist.levels[other] < level}
            gate = fit_decision_list(on, off, signals, self.rules, None) or fit_weights(
                on, off, self._near(signals, [node, *latest]), window.rows, self.rules
            )
            if gate:
                self._apply(window, node, gate)
                self._clean_up({node: old})

    def _care_and_divisors(
        self, window: Window, node: int, barred: Collection[int] = ()
    ) -> tuple[int, int, dict[int, int]]:
        """Where the node must be 1, where it must be 0, and the signals that it may read."""
        above = window.fanout_cone(node)
        care, signals = window.care(node, above), window.divisors(node, above)
        for other in barred:
            signals.pop(other, None)
        if self.timed:
            levels = self.netlist.levels
            signals = {other: table for other, table in signals.items() if levels[other] < levels[node]}
        on = window.tables[node] & care
        return on, on ^ care, signals

    def _near(self, signals: dict[int, int], nodes: Sequence[int]) -> dict[int, int]:
        """What some nodes read, and the signals that are made from just those."""
        gates = self.netlist.gates
        near = {source: None for node in nodes for source in gates[node].inputs}
        for other in signals:
            if other in gates and near.keys() >= set(gates[other].inputs):
                near[other] = None
        return dict(islice(((node, signals[node]) for node in near if node in signals), MOST_COLUMNS))

    def _apply(self, window: Window, node: int, gate: Inequality) -> None:
        self.netlist.rewire(node, gate)
        table = window.table_of(gate, window.tables)
        if table != window.tables[node]:
            window.tables = {**window.tables, node: table}
            window.include(window.fanout_cone(node))

    def _clean_up(self, before: dict[int, Inequality]) -> None:
        """After some gates have changed: drop what is now idle, and mark the neighbours."""
        netlist = self.netlist
        for node, old in before.items():
            self.stale.update([node], old.inputs, netlist.gates[node].inputs, netlist.readers[node])
        for node in before:
            if node in netlist.gates and len(netlist.gates[node].inputs) < 2:
                self.stale.update(netlist.gates[node].inputs)
                netlist.bypass(node)
        for node, gate in netlist.prune(
            [*before, *(x for old in before.values() for x in old.inputs)]
        ).items():
            self.stale.update(gate.inputs)
            if self.whole:
                del self.whole.tables[node]
