"""SAT sweeping: prove that look-alike nodes are equal and merge them, from the inputs upward."""

import numpy as np

from circuitnn.logic.graph import Copies, Logic
from circuitnn.logic.literals import copied, is_constant, negate, node_of
from circuitnn.prove.methods.candidates import Candidates
from circuitnn.prove.miter import Miter
from circuitnn.prove.solver import ConeSolver, WindowSolver
from circuitnn.prove.timer import TurnTimer
from circuitnn.simulate.packing import pack
from circuitnn.simulate.patterns import completed, corner_words, neighbour_words, varied_words

METHOD = "SAT sweeping"
_RANDOM_WORDS, _NEIGHBOUR_WORDS = 256, 8
_WINDOW_SIZE, _WINDOW_CONFLICTS = 60, 2000
# A pair that stays unmerged makes all above it harder. So the lowest pairs get many conflicts, those
# above an unmerged one get few, and those above a long chain of them get none. All grow with the effort.
_CONFLICTS, _CONFLICTS_ABOVE_UNMERGED, _LONGEST_UNMERGED_CHAIN = 20_000, 100, 8
# Looking for stale clauses walks all that is loaded, so it is done less often in a large solver.
_QUESTIONS_BETWEEN_REVIEWS, _NODES_A_QUESTION = 10, 400


def sweep(miter: Miter, timer: TurnTimer, rng: np.random.Generator, seconds: float, effort: int) -> None:
    """One pass over the graph."""
    timer.begin_turn(METHOD, seconds)
    new = Logic(miter.logic.input_count)
    miter.rebuild(new, _Sweep(miter, new, timer, rng, effort).simplify, METHOD)


class _Sweep:
    def __init__(
        self, miter: Miter, new: Logic, timer: TurnTimer, rng: np.random.Generator, effort: int
    ) -> None:
        self._miter, self._new, self._timer, self._rng, self._effort = miter, new, timer, rng, effort
        self._last_node = miter.cone[-1]
        self._window = WindowSolver(new, timer, _WINDOW_SIZE, _WINDOW_CONFLICTS)
        self._whole = ConeSolver(new, timer, "Cadical195")
        self._asked: list[int] = []
        # Literals of the new graph that were proved equal to others. Hashing may lead to them again.
        self._merged: dict[int, int] = {}
        # For nodes of the new graph: the most unmerged pairs on a path that ends there.
        self._unmerged: dict[int, int] = {}
        words = [corner_words(new.input_count), varied_words(rng, new.input_count, _RANDOM_WORDS)]
        if miter.distinguishing_vectors:
            words.append(pack(np.array(miter.distinguishing_vectors)))
        self._candidates = Candidates(miter, timer, rng, np.hstack(words))

    def simplify(self, node: int, literal: int, copies: Copies) -> int:
        if not self._timer.running(node / self._last_node):
            return literal
        literal = self._merged.get(literal, literal)
        a, b, c = self._new.fanins(node_of(literal))
        unmerged = self._unmerged
        chain = max(unmerged.get(a, 0), unmerged.get(b, 0), unmerged.get(c, 0))
        while twins := self._candidates.twins(node):
            first, *others = dict.fromkeys(copied(copies, twins))
            if literal == first or literal in others:
                return literal
            answer = not self._window.shows_equal(literal, first) and self._can_differ(literal, first, chain)
            if answer is False:
                return self._merge(literal, first)
            if answer is None:
                # The first may differ on some input too rare to find, and hide the true twin behind it.
                for other in () if is_constant(first) else others:
                    if self._window.shows_equal(literal, other):
                        return self._merge(literal, other)
                # Failing to prove a node constant does not make the pairs above it harder.
                chain += not is_constant(first)
                break
            self._learn_from_solution()
        if chain:
            unmerged[node_of(literal)] = chain
        return literal

    def _merge(self, literal: int, target: int) -> int:
        self._merged[literal], self._merged[negate(literal)] = target, negate(target)
        return target

    def _can_differ(self, first: int, second: int, chain: int) -> bool | None:
        if chain > _LONGEST_UNMERGED_CHAIN * self._effort:
            return None
        self._drop_stale_clauses(first, second)
        if not self._whole.load_cones([first, second]):
            return None
        conflicts = _CONFLICTS_ABOVE_UNMERGED if chain else _CONFLICTS
        return self._whole.can_differ(first, second, conflicts * self._effort)

    def _drop_stale_clauses(self, *literals: int) -> None:
        """Every loaded node slows the solver, but a restart loses what it has learnt."""
        self._asked += literals
        if len(self._asked) > 2 * max(
            _QUESTIONS_BETWEEN_REVIEWS, len(self._whole.loaded) // _NODES_A_QUESTION
        ):
            if 2 * len(self._new.cone(self._asked)) < len(self._whole.loaded):
                self._whole.restart()
            self._asked = []

    def _learn_from_solution(self) -> None:
        """The vector that told one pair apart, and those near it, tend to tell many others apart."""
        bits = completed(self._rng, self._whole.input_values(), self._new.input_count)
        self._miter.distinguishing_vectors.append(bits)
        self._candidates.refine(neighbour_words(self._rng, bits, _NEIGHBOUR_WORDS), METHOD)
