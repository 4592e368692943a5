"""A SAT solver that loads the clauses of a graph only as questions come to need them."""

from collections.abc import Sequence
from typing import Literal

from pysat import solvers

from circuitnn.logic.graph import AND, LEAF, XOR, Logic
from circuitnn.prove.clock import Clock

# PySAT cannot interrupt a search, so it runs in stints. Each restart costs, so stints grow while quick.
_FIRST_STINT_CONFLICTS = 1000
_QUICK_STINT_SECONDS = 0.1


class ConeSolver:
    """A node that is not loaded is a free variable, so "impossible" is always sound."""

    def __init__(self, logic: Logic, clock: Clock, name: Literal["Cadical195", "Minisat22"]) -> None:
        self._logic, self._clock, self._name = logic, clock, name
        self.restart()

    def restart(self) -> None:
        """Forget every clause."""
        self._solver = getattr(solvers, self._name)()
        self._solver.add_clause([-1])
        # The solver's literal for each literal of the graph that it has met.
        self._signed = {0: 1, 1: -1}
        self.loaded = {0}
        self._complete = {0}

    def load_window(self, literals: Sequence[int], size: int) -> None:
        """Load the `size` nodes nearest to some literals."""
        nodes, loaded = self._logic.nodes, self.loaded
        window = [literal >> 1 for literal in literals]
        seen = {0, *window}
        for _, node in zip(range(size), window, strict=False):
            if node not in loaded:
                self._load(node)
            _, a, b, c = nodes[node]
            for operand in (a >> 1, b >> 1, c >> 1):
                if operand not in seen:
                    seen.add(operand)
                    window.append(operand)

    def load_cones(self, literals: Sequence[int]) -> bool:
        """Load all that some literals depend on. False if the turn ended first."""
        nodes, complete = self._logic.nodes, self._complete
        pending = [literal >> 1 for literal in literals]
        while pending:
            node = pending.pop()
            if node not in complete:
                if not len(complete) % 4096 and not self._clock.running():
                    self.restart()
                    return False
                complete.add(node)
                if node not in self.loaded:
                    self._load(node)
                _, a, b, c = nodes[node]
                pending += a >> 1, b >> 1, c >> 1
        return True

    def possible(self, literals: Sequence[int], conflicts: float) -> bool | None:
        """Whether the literals can all be 1. None if that takes more conflicts, or the turn ends."""
        assumptions = [self._literal(literal) for literal in literals]
        stint = _FIRST_STINT_CONFLICTS
        answer: bool | None = None
        while answer is None and conflicts > 0 and self._clock.running():
            began = self._clock.elapsed
            self._solver.conf_budget(int(min(conflicts, stint)))
            answer = self._solver.solve_limited(assumptions)
            conflicts -= stint
            if self._clock.elapsed - began < _QUICK_STINT_SECONDS:
                stint *= 2
        if answer is False:
            self._solver.add_clause([-assumption for assumption in assumptions])
        return answer

    def can_differ(self, first: int, second: int, conflicts: int) -> bool | None:
        answer = self.possible([first, second ^ 1], conflicts)
        return self.possible([first ^ 1, second], conflicts) if answer is False else answer

    def input_values(self) -> dict[int, int]:
        """The last solution's value for each input node that it concerns."""
        model = self._solver.get_model()
        variables = {literal >> 1: self._signed.get(literal, 0) for literal in self._logic.inputs}
        return {node: int(model[at - 1] > 0) for node, at in variables.items() if 0 < at <= len(model)}

    def _literal(self, literal: int) -> int:
        signed = self._signed
        if literal not in signed:
            variable = len(signed) // 2 + 1
            signed[literal & ~1], signed[literal | 1] = variable, -variable
        return signed[literal]

    def _load(self, node: int) -> None:
        kind, a, b, c = self._logic.nodes[node]
        self.loaded.add(node)
        if kind == LEAF:
            return
        literal = self._literal
        out, x, y = literal(2 * node), literal(a), literal(b)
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
