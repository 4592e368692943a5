"""Parts of a netlist with a truth table for every node, in which gates can be tried in other forms."""

from collections.abc import Iterable, Sequence

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.table_arrays import fired
from circuitnn.logic.truth_tables import input_tables
from circuitnn.synthesis.partial_functions import CareSet, PartialFunction

_USUAL_LEAVES = 10
_MOST_LEAVES = 14
_MOST_BELOW = 24
_MOST_NODES = 64
_MOST_READERS = 40
_LONGEST_SEARCH = 60


class Window:
    """The leaves take every value that they can. The other nodes read only nodes of the window."""

    def __init__(self, netlist: Netlist, leaves: dict[int, int], rows: int) -> None:
        self.netlist = netlist
        self.leaves = leaves
        self.tables = dict(leaves)
        self.rows = rows
        self.ones = (1 << rows) - 1
        # The rows that the inputs can bring about.
        self.possible = self.ones

    def table_of(self, gate: Inequality, tables: dict[int, int]) -> int:
        # The innermost loop of resubstitution, so `literals.table_of` is spelt out.
        operands = [tables[x >> 1] ^ self.ones if x & 1 else tables[x >> 1] for x in gate.literals]
        return fired(gate.weights, gate.threshold, operands, self.rows)

    def include(self, nodes: Iterable[int]) -> None:
        """Work out the tables of these nodes, given in topological order."""
        for node in nodes:
            self.tables[node] = self.table_of(self.netlist.gates[node], self.tables)

    def observed(self, node: int) -> int:
        """The rows in which the node is observable from outside the window."""
        inner = node not in self.netlist.drives and all(
            reader in self.tables and reader not in self.leaves for reader in self.netlist.readers[node]
        )
        return 0 if inner else self.possible

    def fanout_cone(self, node: int) -> list[int]:
        """The nodes that depend on this one inside the window, in topological order."""
        found, pending = set(), [node]
        while pending:
            for reader in self.netlist.readers[pending.pop()]:
                if reader not in found and reader in self.tables and reader not in self.leaves:
                    found.add(reader)
                    pending.append(reader)
        return sorted(found, key=self.netlist.levels.__getitem__)

    def care(self, node: int, above: Sequence[int]) -> int:
        """The rows in which a change of the node would show."""
        care = self.observed(node)
        if care != self.possible:
            flipped = {**self.tables, node: self.tables[node] ^ self.ones}
            for reader in above:
                flipped[reader] = self.table_of(self.netlist.gates[reader], flipped)
                care |= (flipped[reader] ^ self.tables[reader]) & self.observed(reader)
                if care == self.possible:
                    break
        return care

    def divisors(self, node: int, above: Sequence[int]) -> dict[int, int]:
        """The tables of the nodes that this one could read without making a cycle."""
        barred = {node, *above}
        for leaf in self.leaves:
            if self._may_depend(leaf, node):
                barred.update([leaf], self.fanout_cone(leaf))
        return {other: table for other, table in self.tables.items() if other not in barred}

    def _may_depend(self, leaf: int, node: int) -> bool:
        levels, gates = self.netlist.levels, self.netlist.gates
        if levels[leaf] <= levels[node]:
            return False
        seen, pending = {leaf}, [leaf]
        while pending:
            for source in gates[pending.pop()].inputs:
                if source == node or len(seen) > _LONGEST_SEARCH:
                    return True
                if levels[source] > levels[node] and source not in seen:
                    seen.add(source)
                    pending.append(source)
        return False


class WholeWindow(Window):
    """The entire netlist, on every vector that matters. It sees every don't-care there is."""

    def __init__(self, netlist: Netlist, function: PartialFunction) -> None:
        super().__init__(netlist, dict(enumerate(function.inputs, 1)), function.rows)
        self.evaluations = 0
        self.cares = [on | off for on, off in function.outputs]
        self.include(netlist.gates)

    def table_of(self, gate: Inequality, tables: dict[int, int]) -> int:
        self.evaluations += len(gate.inputs)
        return super().table_of(gate, tables)

    def observed(self, node: int) -> int:
        care = 0
        for position in self.netlist.drives.get(node, ()):
            care |= self.cares[position]
        return care


def window_around(netlist: Netlist, roots: Sequence[int], care_sets: Sequence[CareSet]) -> Window | None:
    """A window that holds these gates, if they have few enough inputs between them."""
    gates, readers = netlist.gates, netlist.readers
    inside = set(roots)
    leaves = {source for root in roots for source in gates[root].inputs} - inside
    if len(leaves) > _MOST_LEAVES:
        return None
    seen = inside | leaves
    while len(inside) < _MOST_BELOW:
        # Grow where paths meet again, which adds the fewest leaves.
        # Taking in a root's only reader reveals don't-cares.
        options = [(leaf, -1) for leaf in leaves if leaf in gates]
        options += [(r, 0) for root in roots if len(readers[root]) == 1 for r in readers[root] - seen]
        growth, _, node = min(
            ((extra + len(set(gates[n].inputs) - seen), -netlist.levels[n], n) for n, extra in options),
            default=(_MOST_LEAVES, 0, 0),
        )
        if growth > 0 and len(leaves) + growth > _USUAL_LEAVES:
            break
        inside.add(node)
        leaves.discard(node)
        leaves.update(source for source in gates[node].inputs if source not in seen)
        seen.update([node], gates[node].inputs)
    window = Window(
        netlist, dict(zip(sorted(leaves), input_tables(len(leaves)), strict=True)), 1 << len(leaves)
    )
    for care_set in care_sets:
        window.possible &= care_set.on(list(window.leaves))
    window.include(sorted(inside, key=netlist.levels.__getitem__))
    nodes = list(window.tables)
    for node in nodes:
        if len(readers[node]) <= _MOST_READERS:
            for reader in readers[node]:
                if reader not in seen and seen.issuperset(gates[reader].inputs) and len(nodes) < _MOST_NODES:
                    seen.add(reader)
                    nodes.append(reader)
                    window.include([reader])
    return window
