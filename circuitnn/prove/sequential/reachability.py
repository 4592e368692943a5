"""Breadth-first search of the reachable states, with sets of states as binary decision diagrams.

A step costs the same however late it comes, so this suits counters and the failures deep inside them.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from operator import and_, or_

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import BooleanOperator, DDMemoryError

from circuitnn.logic.diagrams import literal_diagram, node_diagrams
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE, node_of, nodes_of
from circuitnn.model.deadline import check_deadline, in_time
from circuitnn.model.ordering import post_order
from circuitnn.prove.methods.diagrams import MOST_VARIABLES, depth_first, diagram_view
from circuitnn.prove.sequential.certificates import check_invariant
from circuitnn.prove.sequential.search import ModelCheck, Steps
from circuitnn.prove.sequential.system import Trace

METHOD = "reachability"
# The nodes that each attempt may hold. Attempts also differ in the order of the variables.
_CAPACITIES = (1 << 17, 1 << 19, 1 << 20, 1 << 21, 1 << 22)
# An attempt needs a second of the time left for each so many nodes, lest one operation overrun the limit.
_NODES_A_SECOND = 1 << 16
# The transition relation is kept as a product of parts, each closed once it has this many nodes.
_PART_NODES = 1000
# An operation cannot be interrupted, and runs for minutes once its work outgrows the cache of results. So
# an attempt ends when a gate's diagram, or a set of states, takes up more than this part of its nodes.
_GATE_SHARE, _STATES_SHARE = 1 / 128, 1 / 16
# Larger machines are not tried.
_MOST_REGISTERS = 400


class _TooLarge(Exception):
    """A diagram has outgrown its attempt."""


def explore_states(search: ModelCheck) -> Steps[None]:
    registers = len(search.system.next)
    if registers <= _MOST_REGISTERS and search.system.logic.input_count + registers <= MOST_VARIABLES:
        for attempt, capacity in enumerate(_CAPACITIES):
            if attempt and capacity > _NODES_A_SECOND * search.timer.remaining:
                return
            with suppress(DDMemoryError, _TooLarge):
                yield from _Reachability(search, attempt, capacity).run()
                return
            yield


class _Reachability:
    def __init__(self, search: ModelCheck, attempt: int, capacity: int) -> None:
        self._search, self._capacity = search, capacity
        self._system = system = search.system
        self._manager = BCDDManager(capacity, capacity, 1)
        roots = [*system.bad, *system.next]
        self._view = diagram_view(system.logic, roots, check_deadline)
        self._order = depth_first(self._view, nodes_of(roots), deepest_first=attempt % 4 < 2)
        # The node behind each variable. A register is followed by its next value, written as its negative.
        self._leaves = [
            leaf
            for node in self._order[:: -1 if attempt % 2 else 1]
            if node <= system.logic.input_count
            for leaf in ((node, -node) if node in system.next_by_node else (node,))
        ]
        self._variables = {node: variable for variable, node in enumerate(self._leaves) if node > 0}
        self._registers = [
            variable for node, variable in self._variables.items() if node in system.next_by_node
        ]
        # Each part of the relation, and the variables that no later part reads.
        self._parts: list[tuple[BCDDFunction, BCDDFunction]] = []

    def run(self) -> Steps[None]:
        search, manager = self._search, self._manager
        bads = yield from self._build()
        rename = BCDDFunction.make_substitution((each + 1, manager.var(each)) for each in self._registers)
        reached = self._product(map(manager.not_var, self._registers[::-1]))
        # The states that each cycle is the first to reach.
        rings, collect_at = [reached], self._capacity // 2
        while not (met := [bad for bad in bads if (rings[-1] & bad).satisfiable()]):
            search.record_safe(len(rings))
            image = rings[-1]
            for part, finished in self._parts:
                image = image.apply_exists(BooleanOperator.AND, part, finished)
                self._limit(image, _STATES_SHARE)
                yield
                if manager.approx_num_inner_nodes() > collect_at:
                    manager.gc()
                    collect_at = (manager.num_inner_nodes() + self._capacity) // 2
            rings.append(image.substitute(rename) & ~reached)
            if not rings[-1].satisfiable():
                graph, invariant = self._as_logic(reached)
                yield from check_invariant(self._system, graph, [invariant], search.timer)
                search.record_proof(METHOD)
                return
            reached |= rings[-1]
            self._limit(reached, _STATES_SHARE)
        search.record_failure(self._trace(rings, met[0]), METHOD)

    def _build(self) -> Steps[list[BCDDFunction]]:
        """Make the parts of the relation. Gives the diagrams of the bad literals."""
        system, manager = self._system, self._manager
        roots, diagrams = set(nodes_of([*system.bad, *system.next])), {0: manager.false()}
        # For each node, a bit for each variable that it depends on.
        supports = {0: 0}
        for node, diagram in node_diagrams(
            self._view, self._order, self._leaves, manager, lambda _: check_deadline()
        ):
            self._limit(diagram, _GATE_SHARE)
            own = 1 << self._variables[node] if node in self._variables else 0
            supports[node] = reduce(or_, map(supports.__getitem__, self._view.fanins(node)), own)
            if node in roots:
                diagrams[node] = diagram
            yield
        parts = [(manager.true(), 0)]
        for node, variable in reversed(self._variables.items()):
            if (following := system.next_by_node.get(node)) is not None:
                step = manager.var(variable + 1).equiv(literal_diagram(diagrams, following))
                if parts[-1][0].node_count() + step.node_count() > _PART_NODES:
                    parts.append((manager.true(), 0))
                parts[-1] = parts[-1][0] & step, parts[-1][1] | supports[node_of(following)]
                yield
        last_reader = {
            variable: max((at for at, (_, support) in enumerate(parts) if support >> variable & 1), default=0)
            for variable in reversed(self._variables.values())
        }
        for at, (part, _) in enumerate(parts):
            finished = (manager.var(variable) for variable, last in last_reader.items() if last == at)
            self._parts.append((part, self._product(finished)))
        return [literal_diagram(diagrams, each) for each in system.bad]

    def _trace(self, rings: Sequence[BCDDFunction], bad: BCDDFunction) -> Trace:
        """Walk back from a failure in the last ring."""
        manager = self._manager
        inputs = [self._variables.get(node) for node in nodes_of(self._system.inputs)]
        trace, conditions = [], [bad]
        for ring in reversed(rings):
            check_deadline()
            bits = [int(bool(bit)) for bit in reduce(and_, conditions, ring).pick_cube() or ()]
            trace.append([0 if variable is None else bits[variable] for variable in inputs])
            target = (
                (manager.var if bits[each] else manager.not_var)(each + 1) for each in self._registers[::-1]
            )
            conditions = [self._product(target), *(part for part, _ in self._parts)]
        return trace[::-1]

    def _as_logic(self, states: BCDDFunction) -> tuple[Logic, int]:
        """A graph on the registers, with a multiplexer for each node of the diagram."""
        graph = Logic(len(self._system.next))
        variables = map(self._variables.__getitem__, self._system.next_by_node)
        selects: dict[int | None, int] = dict(zip(variables, graph.inputs, strict=True))
        literals = {self._manager.false(): FALSE, self._manager.true(): TRUE}
        for diagram in in_time(post_order([states], lambda each: each.cofactors() or ())):
            if branches := diagram.cofactors():
                literals[diagram] = graph.either(
                    selects[diagram.node_var()], *map(literals.__getitem__, branches)
                )
        return graph, literals[states]

    def _limit(self, diagram: BCDDFunction, share: float) -> None:
        if diagram.node_count() > share * self._capacity:
            raise _TooLarge

    def _product(self, factors: Iterable[BCDDFunction]) -> BCDDFunction:
        return reduce(and_, factors, self._manager.true())
