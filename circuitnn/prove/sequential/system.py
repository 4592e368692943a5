"""A transition system: the logic of one clock cycle, its registers, and the literals that must stay 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, copied, node_of, nodes_of
from circuitnn.model.ordering import reachable

# The input bits of each cycle.
type Trace = list[list[int]]


@dataclass(frozen=True, eq=False)
class TransitionSystem:
    """The graph's inputs are the system's inputs and then its registers, which all start at 0.

    It fails in a cycle in which any `bad` literal is 1. `prover.py` brings other systems to this form.
    """

    logic: Logic
    next: list[int]
    bad: list[int]

    @property
    def input_count(self) -> int:
        return self.logic.input_count - len(self.next)

    @property
    def inputs(self) -> range:
        return self.logic.inputs[: self.input_count]

    @property
    def state(self) -> range:
        return self.logic.inputs[self.input_count :]

    @cached_property
    def next_by_node(self) -> dict[int, int]:
        return dict(zip(nodes_of(self.state), self.next, strict=True))

    def trimmed(self) -> TransitionSystem:
        """Only the registers and nodes that can ever affect a bad literal."""
        following = self.next_by_node

        def fanins(node: int) -> Sequence[int]:
            return (node_of(following[node]),) if node in following else self.logic.fanins(node)

        bad = [literal for literal in dict.fromkeys(self.bad) if literal != FALSE]
        cone = reachable(nodes_of(bad), fanins)
        kept = [node for node in following if node in cone]
        logic = Logic(self.input_count + len(kept))
        copies = dict(zip([*range(self.input_count + 1), *kept], [FALSE, *logic.inputs], strict=True))
        logic.copy_nodes(self.logic, sorted(cone), copies)
        logic.copy_wide_gates(self.logic, copies)
        return TransitionSystem(
            logic, copied(copies, (following[node] for node in kept)), copied(copies, bad)
        )
