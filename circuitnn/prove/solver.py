"""A SAT solver that loads the clauses of a graph only as questions come to need them."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pysat import solvers

from circuitnn.logic.graph import AND, LEAF, XOR, Logic
from circuitnn.logic.literals import FALSE, TRUE, literal_of, negate, nodes_of, positive
from circuitnn.model.ordering import post_order
from circuitnn.prove.timer import TurnTimer

# PySAT cannot interrupt a search, so each call gets a conflict budget, doubled while calls are quick.
_FIRST_CONFLICT_BUDGET = 1000
_QUICK_CALL_SECONDS = 0.1


class ConeSolver:
    """A node that is not loaded is a free variable, so "impossible" is always sound."""

    def __init__(self, logic: Logic, timer: TurnTimer, name: Literal["Cadical195", "Minisat22"]) -> None:
        self._logic, self._timer, self._name = logic, timer, name
        self.restart()

    def restart(self) -> None:
        """Forget every clause."""
        self._solver = getattr(solvers, self._name)()
        self._solver.add_clause([-1])
        # The solver's literal for each literal of the graph that it has met.
        self._signed = {FALSE: 1, TRUE: -1}
        self.loaded = {0}
        self._complete = {0}

    def load_cones(self, literals: Sequence[int]) -> bool:
        """Load all that some literals depend on. False if the turn ended first."""
        complete, in_time = self._complete, True

        def load(node: int) -> Sequence[int]:
            nonlocal in_time
            in_time = in_time and bool(len(complete) % 4096 or self._timer.running())
            if node in complete or not in_time:
                return ()
            complete.add(node)
            if node not in self.loaded:
                self._load(node)
            return self._logic.fanins(node)[::-1]

        post_order(nodes_of(literals)[::-1], load)
        if not in_time:
            self.restart()
        return in_time

    def possible(self, literals: Sequence[int], conflicts: float) -> bool | None:
        """Whether the literals can all be 1. None if that takes more conflicts, or the turn ends."""
        answer = self.solve(literals, conflicts)
        if answer is False:
            self.require(map(negate, literals))
        return answer

    def solve(self, literals: Sequence[int], conflicts: float) -> bool | None:
        """`possible`, without keeping a "no" as a clause."""
        assumptions = [self._literal(literal) for literal in literals]
        budget = _FIRST_CONFLICT_BUDGET
        answer: bool | None = None
        while answer is None and conflicts > 0 and self._timer.running():
            began = self._timer.elapsed
            self._solver.conf_budget(int(min(conflicts, budget)))
            answer = self._solver.solve_limited(assumptions)
            conflicts -= budget
            if self._timer.elapsed - began < _QUICK_CALL_SECONDS:
                budget *= 2
        return answer

    def require(self, clause: Iterable[int]) -> None:
        """From now on, one of these literals is 1."""
        self._solver.add_clause([self._literal(literal) for literal in clause])

    def core(self, literals: Iterable[int]) -> list[int]:
        """Those of some assumed literals that the last "no" rests on."""
        used = set(self._solver.get_core() or ())
        return [literal for literal in literals if self._signed[literal] in used]

    def can_differ(self, first: int, second: int, conflicts: int) -> bool | None:
        answer = self.possible([first, negate(second)], conflicts)
        return self.possible([negate(first), second], conflicts) if answer is False else answer

    def input_values(self) -> dict[int, int]:
        """The last solution's value for each input node that it concerns."""
        model = self._solver.get_model()
        variables = enumerate(map(self._signed.get, self._logic.inputs), 1)
        size = len(model)
        return {node: int(model[at - 1] > 0) for node, at in variables if at and at <= size}

    def prefer(self, literals: Iterable[int]) -> None:
        """Where there is a choice, make these literals 1."""
        self._solver.set_phases([*filter(None, map(self._signed.get, literals))])

    def _literal(self, literal: int) -> int:
        signed = self._signed
        if literal not in signed:
            variable = len(signed) // 2 + 1
            upright = positive(literal)
            signed[upright], signed[negate(upright)] = variable, -variable
        return signed[literal]

    def _load(self, node: int) -> None:
        """The Tseitin encoding of one node."""
        kind, a, b, c = self._logic.nodes[node]
        self.loaded.add(node)
        if kind == LEAF:
            return
        literal = self._literal
        out, x, y = literal(literal_of(node)), literal(a), literal(b)
        if kind == AND:
            clauses = [[-out, x], [-out, y], [out, -x, -y]]
        elif not c:
            clauses = [[-out, x, y], [-out, -x, -y], [out, -x, y], [out, x, -y]]
        elif kind == XOR:
            z, signs = literal(c), (1, -1)
            clauses = [[-out * i * j * k, i * x, j * y, k * z] for i in signs for j in signs for k in signs]
        else:
            z = literal(c)
            clauses = [[-out * i, i * p, i * q] for i in (1, -1) for p, q in ((x, y), (x, z), (y, z))]
        add = self._solver.add_clause
        for clause in clauses:
            add(clause)


class WindowSolver(ConeSolver):
    """Most equalities follow from the few nodes nearest to them, which a small solver settles at once."""

    def __init__(self, logic: Logic, timer: TurnTimer, size: int, conflicts: int) -> None:
        super().__init__(logic, timer, "Minisat22")
        self._size, self._conflicts = size, conflicts

    def shows_equal(self, first: int, second: int) -> bool:
        """A solution means nothing here, since the window's own inputs may not take those values."""
        if len(self.loaded) > 8 * self._size:
            self.restart()
        fanins, loaded = self._logic.fanins, self.loaded
        window = nodes_of([first, second])
        seen = {0, *window}
        for _, node in zip(range(self._size), window, strict=False):
            if node not in loaded:
                self._load(node)
            for operand in fanins(node):
                if operand not in seen:
                    seen.add(operand)
                    window.append(operand)
        return self.can_differ(first, second, self._conflicts) is False
