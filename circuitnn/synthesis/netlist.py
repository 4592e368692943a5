"""The network of cells that the passes edit.

Node 0 is the constant 0, nodes 1 to `input_count` are the inputs, and the others are cells. Outputs
are literals: inverting a gate costs nothing, since its readers can change their signs.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush

from circuitnn.logic.graph import Logic
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.synthesis.cells import Cell, Goal, Rules


class Netlist:
    """Cells are added in topological order. Once edited they need not be, until `rebuilt`."""

    def __init__(self, input_count: int) -> None:
        self.input_count = input_count
        self.cells: dict[int, Cell] = {}
        self.outputs: list[int] = []
        # The positions of the outputs that each node is behind.
        self.drives: dict[int, list[int]] = {}
        self.readers: defaultdict[int, set[int]] = defaultdict(set)
        # Always above the levels of the node's inputs. Until edited, it is the node's depth.
        self.levels = [0] * (input_count + 1)
        self._known: dict[Cell, int] = {}

    def add(self, cell: Cell) -> int:
        """The literal of a cell. Constants, wires and repeats of a cell or its negation add nothing."""
        if len(cell.inputs) < 2:
            return cell.literals[0] if cell.inputs else int(cell.threshold <= 0)
        if negated := cell.literals[0] & 1:
            cell = cell.negated()
        node = self._known.setdefault(cell, len(self.levels))
        if node == len(self.levels):
            self.levels.append(self.level_of(cell))
            self._put(node, cell)
        return 2 * node + negated

    def add_all(self, cells: Iterable[Cell], literals: Sequence[int]) -> int:
        """Add cells that number these literals from 1 and then each other. Gives the last one's literal."""
        known = [0, *literals]
        for cell in cells:
            known.append(self.add(cell.renamed(known)))
        return known[-1]

    def level_of(self, cell: Cell) -> int:
        return 1 + max(map(self.levels.__getitem__, cell.inputs), default=0)

    def set_outputs(self, outputs: Iterable[int]) -> None:
        self.outputs, self.drives = list(outputs), {}
        for position, output in enumerate(self.outputs):
            self.drives.setdefault(output >> 1, []).append(position)

    def rewire(self, node: int, cell: Cell) -> None:
        """Give a node another cell, and raise the levels that must rise."""
        self._remove(node)
        self._put(node, cell)
        pending = [(self.levels[node], node)]
        while pending:
            _, node = heappop(pending)
            if (level := self.level_of(self.cells[node])) > self.levels[node]:
                self.levels[node] = level
                for reader in self.readers[node]:
                    heappush(pending, (self.levels[reader], reader))

    def dissolve(self, node: int) -> None:
        """The node is a wire or a constant: whatever reads it takes that instead."""
        literal = self.add(self.cells[node])
        for reader in list(self.readers[node]):
            cell = self.cells[reader]
            self.rewire(
                reader, cell.renamed({source: 2 * source for source in cell.inputs} | {node: literal})
            )
        for position in self.drives.pop(node, ()):
            self.outputs[position] = literal ^ self.outputs[position] & 1
            self.drives.setdefault(literal >> 1, []).append(position)

    def prune(self, nodes: Iterable[int]) -> dict[int, Cell]:
        """Remove those of these nodes that nothing needs, with all that only they needed. Gives what went."""
        removed, pending = {}, list(nodes)
        while pending:
            node = pending.pop()
            if node in self.cells and not self.readers[node] and node not in self.drives:
                removed[node] = self._remove(node)
                pending += removed[node].inputs
        return removed

    def postpone(self, order: Sequence[int]) -> None:
        """Give each cell the last level that keeps the depth. `order` is topological."""
        depth = self.depth
        for node in reversed(order):
            self.levels[node] = min(map(self.levels.__getitem__, self.readers[node]), default=depth + 1) - 1

    def _put(self, node: int, cell: Cell) -> None:
        self.cells[node] = cell
        for source in cell.inputs:
            self.readers[source].add(node)

    def _remove(self, node: int) -> Cell:
        for source in self.cells[node].inputs:
            self.readers[source].discard(node)
        return self.cells.pop(node)

    def rebuilt(self) -> "Netlist":
        """A copy in topological order, without repeated cells, wires, or cells that no output needs."""
        copy = self._copied()
        return copy if len(copy._needed()) == len(copy.cells) else copy._copied()

    def _copied(self) -> "Netlist":
        copy = Netlist(self.input_count)
        literals = {node: 2 * node for node in range(self.input_count + 1)}
        for node in self._needed():
            literals[node] = copy.add(self.cells[node].renamed(literals))
        copy.set_outputs(literals[output >> 1] ^ output & 1 for output in self.outputs)
        return copy

    def _needed(self) -> list[int]:
        """The cells that the outputs depend on, each after its inputs."""
        order: dict[int, None] = {}
        pending = [output >> 1 for output in reversed(self.outputs)]
        while pending:
            node = pending.pop()
            if node < 0:
                order[~node] = None
            elif node in self.cells and node not in order:
                pending += ~node, *self.cells[node].inputs
        return list(order)

    def lowered(self) -> tuple[Logic, list[int]]:
        logic = Logic(self.input_count)
        literals = {node: 2 * node for node in range(self.input_count + 1)}
        for node, cell in self.cells.items():
            operands = [literals[literal >> 1] ^ literal & 1 for literal in cell.literals]
            literals[node] = lower_perceptron(logic, cell.perceptron, operands)
        return logic.trimmed([literals[output >> 1] ^ output & 1 for output in self.outputs])

    @property
    def depth(self) -> int:
        return max((self.levels[output >> 1] for output in self.outputs), default=0)

    def obeys(self, rules: Rules) -> bool:
        return all(map(rules.admit, self.cells.values()))

    @property
    def gate_count(self) -> int:
        """The cells, and a gate for each output that is constant or inverts an input or another output."""
        extra = {x for x in self.outputs if x < 2 or (x & 1 and x >> 1 <= self.input_count)}
        twins = {x >> 1 for x in set(self.outputs) & {x ^ 1 for x in self.outputs} if x >> 1 in self.cells}
        return len(self.cells) + len(extra) + len(twins)

    def cost(self, goal: Goal) -> tuple[int, int, int]:
        weight = sum(sum(cell.weights) for cell in self.cells.values())
        return ranking(goal, self.gate_count, self.depth, weight)


def ranking(goal: Goal, gates: int, depth: int, weight: int) -> tuple[int, int, int]:
    """What the goal minimises, and then what breaks ties."""
    orders = {
        "size": (gates, depth, weight),
        "depth": (depth, gates, weight),
        "weight": (weight, gates, depth),
    }
    return orders[goal]
