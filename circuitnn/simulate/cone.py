"""The part of a Logic that some outputs need: what every back end starts from."""

from collections.abc import Sequence
from typing import NamedTuple

from circuitnn.logic.graph import Logic, Node


class Cone(NamedTuple):
    """Operations by node number, in topological order, and the literals of the outputs."""

    input_count: int
    nodes: dict[int, Node]
    outputs: tuple[int, ...]

    @classmethod
    def of(cls, logic: Logic, outputs: Sequence[int]) -> "Cone":
        nodes = {node: logic.nodes[node] for node in logic.cone(outputs) if node > logic.input_count}
        return cls(logic.input_count, nodes, tuple(outputs))

    @property
    def port_count(self) -> int:
        return self.input_count + len(self.outputs)

    @property
    def size(self) -> int:
        """How many values one vector takes to read, compute and write."""
        return 1 + len(self.nodes) + self.port_count

    def operands(self) -> dict[int, tuple[int, ...]]:
        """The nodes that each operation reads."""
        return {
            node: (a >> 1, b >> 1, c >> 1) if c else (a >> 1, b >> 1)
            for node, (_, a, b, c) in self.nodes.items()
        }
