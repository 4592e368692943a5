"""A view of a graph in which each wide perceptron is one node, and the adders inside it are left out."""

from collections.abc import Callable, Sequence

from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import is_inverted, node_of, nodes_of
from circuitnn.model.ordering import reachable


class ThresholdView:
    """The cone of some outputs. `whole` chooses the perceptrons that are seen as one node."""

    def __init__(
        self, logic: Logic, outputs: Sequence[int], whole: Callable[[Inequality], bool] = lambda gate: True
    ) -> None:
        self.logic, self.outputs = logic, outputs
        # The inequality that a node equals, over earlier nodes.
        self.gates: dict[int, Inequality] = {}
        known = {node_of(output): (gate, output) for gate, output in logic.wide_gates.items()}

        def visit(node: int) -> Sequence[int]:
            if node in known and node > logic.input_count:
                gate, output = known[node]
                if node_of(max(gate.literals)) < node and whole(gate):
                    self.gates[node] = gate.negated() if is_inverted(output) else gate
            return self.fanins(node)

        # Inputs included, in topological order.
        self.nodes = sorted(reachable(nodes_of(outputs), visit) - {0})

    def operands(self, node: int) -> Sequence[int]:
        return self.gates[node].literals if node in self.gates else self.logic.nodes[node][1:]

    def fanins(self, node: int) -> Sequence[int]:
        return nodes_of(self.gates[node].literals) if node in self.gates else self.logic.fanins(node)

    def depths(self) -> dict[int, int]:
        depths = {0: 0}
        for node in self.nodes:
            depths[node] = 1 + max(map(depths.__getitem__, self.fanins(node)))
        return depths
