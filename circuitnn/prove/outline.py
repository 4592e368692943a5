"""A graph seen with its wide perceptrons whole, and the adders inside them left out."""

from collections.abc import Callable, Sequence

from circuitnn.logic.graph import Inequality, Logic


class Outline:
    def __init__(
        self, logic: Logic, outputs: Sequence[int], whole: Callable[[Inequality], bool] = lambda gate: True
    ) -> None:
        self.logic, self.outputs = logic, outputs
        # The inequality that a node equals, over earlier nodes.
        self.gates: dict[int, Inequality] = {}
        known = {output >> 1: (gate, output) for gate, output in logic.wide_gates.items()}
        found = {output >> 1 for output in outputs}
        pending = list(found)
        while pending:
            node = pending.pop()
            if node in known and node > logic.input_count:
                gate, output = known[node]
                if max(gate.literals) >> 1 < node and whole(gate):
                    self.gates[node] = gate.negated() if output & 1 else gate
            for operand in self.operands(node):
                if operand >> 1 not in found:
                    found.add(operand >> 1)
                    pending.append(operand >> 1)
        # What the outputs depend on, inputs included, in order.
        self.nodes = sorted(found - {0})

    def operands(self, node: int) -> Sequence[int]:
        return self.gates[node].literals if node in self.gates else self.logic.nodes[node][1:]

    def depths(self) -> dict[int, int]:
        depths = {0: 0}
        for node in self.nodes:
            depths[node] = 1 + max([depths[operand >> 1] for operand in self.operands(node)])
        return depths
