"""Several cycles of a transition system, laid out as one combinational graph."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from circuitnn.logic.graph import LEAF, Logic
from circuitnn.logic.literals import FALSE, copied, copy_of, node_of
from circuitnn.model.deadline import in_time
from circuitnn.prove.sequential.system import Trace, TransitionSystem


class Claim(NamedTuple):
    """In one cycle, a node was replaced by its leader. That is right if these two literals are equal."""

    node: int
    own: int
    leader: int


class TimeFrame(NamedTuple):
    # The literal of each node of the system in this cycle.
    copies: list[int]
    claims: list[Claim]


class Unrolling:
    """The graph's inputs are each cycle's inputs and then the first state, unused in runs from the start."""

    def __init__(self, system: TransitionSystem, most_cycles: int) -> None:
        self.system = system
        self.logic = Logic(len(system.next) + most_cycles * system.input_count)
        self.free_state = self.logic.inputs[most_cycles * system.input_count :]
        self.restart(from_start=True)

    def restart(self, from_start: bool) -> None:
        """Go back to the first cycle. The graph stays, so whatever is built again gets the same literal."""
        self.cycles = 0
        self.state: Sequence[int] = [FALSE] * len(self.free_state) if from_start else self.free_state

    def inputs(self, cycle: int) -> range:
        first = cycle * self.system.input_count
        return self.logic.inputs[first : first + self.system.input_count]

    def trace(self, values: Mapping[int, int]) -> Trace:
        """The inputs of the cycles so far, given values for some input nodes of the graph."""
        return [[values.get(node_of(literal), 0) for literal in self.inputs(at)] for at in range(self.cycles)]

    def add_frame(self, leaders: Mapping[int, int]) -> TimeFrame:
        """Add a cycle. Each node that has a leader, an earlier literal, is replaced by it.

        That is speculative reduction: if all claims are true, every node keeps its function.
        """
        source, apply = self.system.logic, self.logic.apply
        copies, claims = [FALSE, *self.inputs(self.cycles), *self.state], []
        copies += [FALSE] * source.operation_count
        # The literals' arithmetic is spelt out, since this loop is most of the time that a pass takes.
        for node, (kind, a, b, c) in in_time(enumerate(source.nodes)):
            if kind != LEAF:
                copies[node] = apply(
                    kind, copies[a >> 1] ^ a & 1, copies[b >> 1] ^ b & 1, copies[c >> 1] ^ c & 1
                )
            if node in leaders and (leader := copy_of(copies, leaders[node])) != copies[node]:
                claims.append(Claim(node, copies[node], leader))
                copies[node] = leader
        if source.wide_gates and max(leaders, default=0) <= source.input_count:
            self.logic.copy_wide_gates(source, dict(enumerate(copies)))
        self.cycles += 1
        self.state = copied(copies, self.system.next)
        return TimeFrame(copies, claims)


def merged(system: TransitionSystem, leaders: Mapping[int, int]) -> TransitionSystem:
    """The system with nodes replaced by their leaders."""
    unrolling = Unrolling(system, 1)
    unrolling.restart(from_start=False)
    copies = unrolling.add_frame(leaders).copies
    return TransitionSystem(unrolling.logic, list(unrolling.state), copied(copies, system.bad))
