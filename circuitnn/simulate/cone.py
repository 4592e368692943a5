"""The part of a Logic that some outputs need: what every back end starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from circuitnn.logic.graph import Logic, Node
from circuitnn.logic.literals import nodes_of
from circuitnn.model.deadline import in_time
from circuitnn.simulate.sums import Sum, SummingLogic


@dataclass(frozen=True)
class Cone:
    """Operations by node number, in topological order. One that is a LEAF has its definition in `sums`.

    In a clocked circuit the last `state_count` inputs are the state, and as many last outputs its next value.
    """

    input_count: int
    nodes: dict[int, Node]
    sums: dict[int, Sum]
    outputs: tuple[int, ...]
    state_count: int = 0

    @classmethod
    def of(cls, logic: Logic, outputs: Sequence[int]) -> Cone:
        sums = dict(logic.sums) if isinstance(logic, SummingLogic) else {}
        needed = logic.cone(chain(outputs, *chain(*sums.values())))
        nodes = {node: logic.nodes[node] for node in in_time(needed) if node > logic.input_count}
        sums = {node: sums[node] for node in sums if node in nodes}
        return cls(logic.input_count, nodes, sums, tuple(outputs))

    @property
    def port_count(self) -> int:
        return self.input_count + len(self.outputs)

    @cached_property
    def size(self) -> int:
        """How many values one vector takes to read, compute and write. An addend costs a full adder."""
        return 1 + len(self.nodes) + self.port_count + 2 * sum(map(len, chain(*self.sums.values())))

    def operands(self) -> dict[int, tuple[int, ...]]:
        """The nodes that each operation reads."""
        # `node_of` is spelt out, since this is on the path of every set-up.
        operands: dict[int, tuple[int, ...]] = {
            node: (a >> 1, b >> 1, c >> 1) if c else (a >> 1, b >> 1)
            for node, (_, a, b, c) in in_time(self.nodes.items())
        }
        for node, columns in self.sums.items():
            operands[node] = tuple(set(nodes_of(set(chain(*columns)))))
        return operands
