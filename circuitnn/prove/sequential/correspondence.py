"""Signal correspondence: proves by induction, all at once, that nodes are equal in every cycle.

A bad literal is one more node that may equal the constant, so this includes plain k-induction.
"""

import random

from circuitnn.logic.literals import FALSE, negate_if, node_of
from circuitnn.prove.sequential.certificates import check_equalities
from circuitnn.prove.sequential.claims import ClaimSolver, obligation
from circuitnn.prove.sequential.classes import SOLUTIONS_AT_ONCE, Classes
from circuitnn.prove.sequential.search import ModelCheck, Steps
from circuitnn.prove.sequential.unrolling import Unrolling, merged

METHOD = "induction"
# Retimed circuits often need two cycles, which cost little more than one.
_DEPTHS = (2, 4, 8, 16, 32, 64)
# A further depth is tried only if the unrolled graph has at most this many nodes.
_MOST_NODES = 1 << 20
# For each cycle of depth, a claim gets this many conflicts. Then its node is left unmerged.
_CONFLICTS = 2000


def match_signals(search: ModelCheck) -> Steps[None]:
    """Merge what is proved equal, at greater and greater depths. Other methods gain from that too."""
    for depth in _DEPTHS:
        system = search.system
        if depth > _DEPTHS[0] and depth * len(system.logic.nodes) > _MOST_NODES:
            return
        if leaders := (yield from _Refinement(search, depth).fixed_point()):
            yield from check_equalities(system, leaders, depth, search.timer)
            search.reduce(merged(system, leaders), METHOD)
        search.expects_induction = False


class _Refinement:
    def __init__(self, search: ModelCheck, depth: int) -> None:
        self._search, self._depth, self._rng = search, depth, random.Random(0)
        self._system = system = search.system
        self._classes, self._unrolling = Classes(system, registers_only=False), Unrolling(system, depth + 1)
        # For pairs of literals: whether they were shown equal with nothing assumed, which then lasts.
        self._identities: dict[tuple[int, int], bool] = {}

    def fixed_point(self) -> Steps[dict[int, int]]:
        """The leaders that survive. Splitting a class cannot break the base case, so that goes first."""
        yield from self._classes.run_from_start()
        for from_start in True, False:
            while not (yield from self._all_claims_hold(from_start)):
                pass
        return self._classes.leaders()

    def _all_claims_hold(self, from_start: bool) -> Steps[bool]:
        """One pass, which splits classes if the answer is no."""
        classes, unrolling = self._classes, self._unrolling
        leaders = classes.leaders()
        assumed, claims = obligation(unrolling, leaders, self._depth, from_start)
        solver = ClaimSolver(unrolling, assumed, self._search.timer)
        solutions, all_hold = [], True
        for claim in claims:
            yield
            if classes.follows(claim.node, leaders[claim.node]):
                if claim[1:] not in self._identities:
                    self._identities[claim[1:]] = solver.window.shows_equal(*claim[1:])
                fails = not self._identities[claim[1:]] and solver.can_fail(claim, _CONFLICTS * self._depth)
                all_hold &= fails is False
                if fails is None:
                    classes.remove(claim.node)
                elif fails:
                    solutions.append(solver.whole.input_values())
                    # Solutions that are far apart split more classes.
                    solver.whole.prefer(
                        negate_if(each, self._rng.getrandbits(1)) for each in unrolling.logic.inputs
                    )
            if len(solutions) == SOLUTIONS_AT_ONCE or (solutions and claim is claims[-1]):
                yield from classes.run_solutions(unrolling, solutions, None if from_start else leaders)
                solutions = []
                if not all(classes.follows(node_of(bad), FALSE) for bad in self._system.bad):
                    self._search.expects_induction = False
        return all_hold
