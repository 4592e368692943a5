"""The two halves of a proof by induction that some nodes equal their leaders, and a solver for them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from circuitnn.logic.literals import negate
from circuitnn.prove.sequential.unrolling import Claim, Unrolling
from circuitnn.prove.solver import ConeSolver, WindowSolver
from circuitnn.prove.timer import TurnTimer

_WINDOW_SIZE, _WINDOW_CONFLICTS = 100, 200


class Obligation(NamedTuple):
    assumed: list[Claim]
    claims: list[Claim]


def obligation(unrolling: Unrolling, leaders: Mapping[int, int], depth: int, from_start: bool) -> Obligation:
    """The base case, about the first `depth` cycles, or else the step, from any `depth` to the next one."""
    unrolling.restart(from_start)
    claims = [claim for _ in range(depth) for claim in unrolling.add_frame(leaders).claims]
    return Obligation([], claims) if from_start else Obligation(claims, unrolling.add_frame(leaders).claims)


class ClaimSolver:
    def __init__(self, unrolling: Unrolling, assumed: Sequence[Claim], timer: TurnTimer) -> None:
        self.window = WindowSolver(unrolling.logic, timer, _WINDOW_SIZE, _WINDOW_CONFLICTS)
        self.whole = ConeSolver(unrolling.logic, timer, "Minisat22")
        self.whole.load_cones([literal for claim in assumed for literal in claim[1:]])
        for _, own, leader in assumed:
            self.whole.require([own, negate(leader)])
            self.whole.require([negate(own), leader])

    def can_fail(self, claim: Claim, conflicts: int) -> bool | None:
        self.whole.load_cones(claim[1:])
        return self.whole.can_differ(claim.own, claim.leader, conflicts)
