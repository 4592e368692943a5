"""Classes of nodes that have been equal, up to inversion, in every cycle that was simulated.

They are split only by runs from the start, and by runs from a state in which every class holds. An equality
that induction can prove is true in all of those, so none is lost.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from circuitnn.logic.literals import literal_of, node_of, nodes_of
from circuitnn.prove.sequential.random_runs import stimulus
from circuitnn.prove.sequential.search import Steps
from circuitnn.prove.sequential.system import TransitionSystem
from circuitnn.prove.sequential.unrolling import Unrolling
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import Words, random_words

# Each solution of the SAT solver gets a word of runs, which differ in the bits that it leaves open.
SOLUTIONS_AT_ONCE = 8
# Runs go on until they have split no class for this many cycles: from the start, and from a solution.
_QUIET_CYCLES_FIRST, _QUIET_CYCLES = 16, 4


class Classes:
    def __init__(self, system: TransitionSystem, registers_only: bool) -> None:
        self._system, self._rng = system, np.random.default_rng(0)
        self._stimulus = stimulus(0, system.input_count, SOLUTIONS_AT_ONCE)
        self._start = np.zeros((len(system.next), SOLUTIONS_AT_ONCE), np.uint64)
        count = system.logic.input_count + 1 if registers_only else len(system.logic.nodes)
        self._engine = Engine(system.logic, [*map(literal_of, range(count)), *system.next], threads=1)
        # A node is compared in the polarity in which it is 0 in the first cycle of the first run.
        self._first = self._cycle(next(self._stimulus), self._start)
        self._phases = self._first[:count, :1] & np.uint64(1)
        # The first node of each node's class. All but the inputs begin in that of the constant.
        self._heads = np.zeros(count, np.intp)
        self._heads[: system.input_count + 1] = range(system.input_count + 1)

    def leaders(self) -> dict[int, int]:
        """For each node but the first of its class: the literal of that first one, which it may equal."""
        nodes = np.flatnonzero(self._heads != np.arange(len(self._heads)))
        heads = self._heads[nodes]
        inverted = (self._phases[nodes] != self._phases[heads]).ravel()
        return dict(zip(nodes.tolist(), map(literal_of, heads.tolist(), inverted.tolist()), strict=True))

    def follows(self, node: int, leader: int) -> bool:
        return bool(self._heads[node] == node_of(leader))

    def remove(self, node: int) -> None:
        """Give up on a node that is not the first of its class."""
        self._heads[node] = node

    def run_from_start(self) -> Steps[None]:
        yield from self._run_on(self._first, _QUIET_CYCLES_FIRST)

    def run_solutions(
        self, unrolling: Unrolling, solutions: Sequence[Mapping[int, int]], leaders: Mapping[int, int] | None
    ) -> Steps[None]:
        """Each gives values to inputs of a graph that was unrolled with these leaders, or from the start."""
        leaves = random_words(self._rng, unrolling.logic.input_count + 1, SOLUTIONS_AT_ONCE)
        for word in range(SOLUTIONS_AT_ONCE):
            solution = solutions[word % len(solutions)]
            leaves[list(solution), word] = -np.array(list(solution.values()), np.uint64)
        state = self._start
        if leaders is not None:
            # All registers start at 0, so no register's leader is inverted.
            leaves[0] = 0
            first = leaves[[0, *nodes_of(unrolling.inputs(0)), *nodes_of(unrolling.free_state)]]
            state = first[nodes_of(leaders.get(node_of(each), each) for each in self._system.state)]
        for cycle in range(unrolling.cycles):
            values = self._cycle(leaves[nodes_of(unrolling.inputs(cycle))], state)
            state = values[len(self._heads) :]
            if leaders is None:
                self._split(values)
        yield from self._run_on(values, _QUIET_CYCLES)

    def _run_on(self, values: Words, quiet_cycles: int) -> Steps[None]:
        quiet = 0
        while (quiet := 0 if self._split(values) else quiet + 1) < quiet_cycles:
            yield
            values = self._cycle(next(self._stimulus), values[len(self._heads) :])

    def _cycle(self, inputs: Words, state: Words) -> Words:
        """The values of the nodes, and then the next state."""
        return self._engine.run_packed(np.concatenate([inputs, state]))

    def _split(self, values: Words) -> bool:
        heads = self._heads
        values = values[: len(heads)] ^ -self._phases
        moved = np.flatnonzero((values != values[heads]).any(axis=1)).tolist()
        new_heads: dict[tuple[int, bytes], int] = {}
        heads[moved] = [
            new_heads.setdefault((int(heads[node]), values[node].tobytes()), node) for node in moved
        ]
        return bool(moved)
