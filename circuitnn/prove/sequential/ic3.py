"""IC3, or property-directed reachability: learns clauses about the registers until they are inductive.

Frame k is a set of lemmas that hold in cycles 0 to k, and frame 0 is the start. A lemma rules out a cube,
and is stored only in the last frame that has it. The design follows Eén, Mishchenko and Brayton (2011).
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from itertools import chain, count
from typing import NamedTuple

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import copied, copy_of, is_inverted, literal_of, negate, node_of, nodes_of
from circuitnn.prove.sequential.certificates import check_invariant
from circuitnn.prove.sequential.search import ModelCheck, Steps, faulty, satisfiable
from circuitnn.prove.sequential.system import Trace
from circuitnn.prove.solver import ConeSolver

METHOD = "IC3"
# Each temporary clause leaves a dead variable behind, so a solver is rebuilt after this many.
_MOST_TEMPORARY_CLAUSES = 1000

# The states in which these literals of registers are all 1.
type _Cube = frozenset[int]


class _Goal(NamedTuple):
    """From every state of the cube, these inputs lead into the next goal or, in the last, to a failure."""

    cube: _Cube
    inputs: list[int]
    next: _Goal | None

    def trace(self) -> Trace:
        goals = [self]
        while goals[-1].next:
            goals.append(goals[-1].next)
        return [goal.inputs for goal in goals]


def run_ic3(search: ModelCheck) -> Steps[None]:
    yield from _Ic3(search).run()


class _Ic3:
    def __init__(self, search: ModelCheck) -> None:
        self._search, self._system = search, search.system
        self._frames: list[set[_Cube]] = [set()]
        # How often each literal has been in a lemma. Rare ones are dropped first.
        self._activity: Counter[int] = Counter()
        self._solver, self._lifter = (
            ConeSolver(self._system.logic, search.timer, "Minisat22") for _ in range(2)
        )
        self._restart_solvers()

    def run(self) -> Steps[None]:
        while True:
            last = len(self._frames) - 1
            for bad in self._system.bad:
                while (yield from self._reaches(last, [bad])):
                    goal = yield from self._lifted([bad], None)
                    yield from self._block(goal)
            self._search.record_safe(last + 1)
            self._frames.append(set())
            self._link(last + 1)
            if (level := (yield from self._propagate())) is not None:
                yield from self._certify([*chain.from_iterable(self._frames[level:])])
                return

    def _block(self, goal: _Goal) -> Steps[None]:
        """Rule a goal out of the last frame, or record the trace that reaches it."""
        last, order = len(self._frames) - 1, count(0, -1)
        queue = [(last, next(order), goal)]
        while queue:
            level, _, goal = heappop(queue)
            if _has_start(goal.cube):
                self._search.record_failure(goal.trace(), METHOD)
                return
            if any(lemma <= goal.cube for frame in self._frames[level:] for lemma in frame):
                continue
            core = yield from self._inductive_core(level, goal.cube)
            if core is None:
                before = yield from self._lifted(self._primed(goal.cube), goal)
                heappush(queue, (level, next(order), goal))
                heappush(queue, (level - 1, next(order), before))
                continue
            lemma = yield from self._generalise(level, core)
            while level < last and (core := (yield from self._inductive_core(level + 1, lemma))):
                level, lemma = level + 1, core
            self._learn(level, lemma)
            # Trying again in a later frame finds long failures early, but they need not be the shortest.
            if level < last and self._search.failure is None:
                heappush(queue, (level + 1, next(order), goal))

    def _generalise(self, level: int, cube: _Cube) -> Steps[_Cube]:
        for literal in self._by_activity(cube)[::-1]:
            if literal in cube and not _has_start(smaller := cube - {literal}):
                cube = (yield from self._inductive_core(level, smaller)) or cube
        return cube

    def _propagate(self) -> Steps[int | None]:
        """Move lemmas to later frames. Gives a frame that then equals the next, and so is inductive."""
        for level, frame in enumerate(self._frames[1:-1], 1):
            for lemma in list(frame):
                if lemma in frame and not (yield from self._reaches(level, self._primed(lemma))):
                    self._learn(level + 1, lemma)
            if not frame:
                return level
        return None

    def _inductive_core(self, level: int, cube: _Cube) -> Steps[_Cube | None]:
        """A part of the cube that no state outside it, in the frame before, leads into. None if one does."""
        literals = self._by_activity(cube)
        primed = self._primed(literals)
        if (yield from self._reaches(level - 1, primed, outside=cube)):
            return None
        used = set(self._solver.core(primed))
        core = frozenset(literal for literal, after in zip(literals, primed, strict=True) if after in used)
        return core | {next(each for each in literals if not is_inverted(each))} if _has_start(core) else core

    def _reaches(self, level: int, literals: Sequence[int], outside: _Cube = frozenset()) -> Steps[bool]:
        """Whether a state of a frame, not in a cube, can make all the literals 1."""
        yield
        if self._temporary_clauses > _MOST_TEMPORARY_CLAUSES:
            self._restart_solvers()
        self._solver.load_cones(literals)
        switches = [self._temporary(self._solver, map(negate, outside))] if outside else []
        return (yield from satisfiable(self._solver, [self._switch(level), *switches, *literals]))

    def _lifted(self, literals: Sequence[int], following: _Goal | None) -> Steps[_Goal]:
        """The last solution, with only the registers that it needs to make these literals 1."""
        system, values = self._system, self._solver.input_values()
        solution = [literal_of(node, 1 - value) for node, value in values.items()]
        inputs = [literal for literal in solution if node_of(literal) <= system.input_count]
        state = self._by_activity(solution[len(inputs) :])
        self._lifter.load_cones(literals)
        missed = self._temporary(self._lifter, map(negate, literals))
        if (yield from satisfiable(self._lifter, [missed, *inputs, *state])):
            raise faulty("a solution did not lead where it should")
        bits = [values.get(node, 0) for node in nodes_of(system.inputs)]
        return _Goal(frozenset(self._lifter.core(state)), bits, following)

    def _learn(self, level: int, lemma: _Cube) -> None:
        for frame in self._frames[: level + 1]:
            frame.difference_update([other for other in frame if lemma <= other])
        self._frames[level].add(lemma)
        self._activity.update(lemma)
        self._solver.require(map(negate, [self._switch(level), *lemma]))

    def _certify(self, lemmas: Sequence[_Cube]) -> Steps[None]:
        graph = Logic(len(self._system.next))
        copies = dict(zip(nodes_of(self._system.state), graph.inputs, strict=True))
        clauses = [negate(graph.all_of(copy_of(copies, literal) for literal in lemma)) for lemma in lemmas]
        yield from check_invariant(self._system, graph, clauses, self._search.timer)
        self._search.record_proof(METHOD)

    def _restart_solvers(self) -> None:
        self._solver.restart()
        self._lifter.restart()
        self._temporary_clauses = 0
        self._last_temporary: dict[ConeSolver, int] = {}
        for register in self._system.state:
            self._solver.require(map(negate, [self._switch(0), register]))
        for level, frame in enumerate(self._frames[1:], 1):
            self._link(level)
            for lemma in frame:
                self._solver.require(map(negate, [self._switch(level), *lemma]))

    def _link(self, level: int) -> None:
        self._solver.require([negate(self._switch(level - 1)), self._switch(level)])

    def _switch(self, level: int) -> int:
        """The literal that turns on the lemmas of a frame. It lies past the nodes of the graph."""
        return literal_of(len(self._system.logic.nodes) + 2 * level)

    def _temporary(self, solver: ConeSolver, clause: Iterable[int]) -> int:
        """A literal that turns on a clause, until the solver gets its next temporary one."""
        if solver in self._last_temporary:
            solver.require([negate(self._last_temporary[solver])])
        self._temporary_clauses += 1
        switch = literal_of(len(self._system.logic.nodes) + 2 * self._temporary_clauses + 1)
        solver.require([negate(switch), *clause])
        self._last_temporary[solver] = switch
        return switch

    def _primed(self, literals: Iterable[int]) -> list[int]:
        """The literals that these become in the next cycle."""
        return copied(self._system.next_by_node, literals)

    def _by_activity(self, literals: Iterable[int]) -> list[int]:
        return sorted(literals, key=self._activity.__getitem__, reverse=True)


def _has_start(cube: _Cube) -> bool:
    return all(map(is_inverted, cube))
