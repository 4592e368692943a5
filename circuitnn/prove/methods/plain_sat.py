"""Plain SAT on each open output, for when the two sides share little inside."""

from math import inf

from circuitnn.prove.miter import Miter
from circuitnn.prove.solver import ConeSolver
from circuitnn.prove.timer import TurnTimer

METHOD = "SAT"


def solve(miter: Miter, timer: TurnTimer, seconds: float, conflicts: float = inf) -> None:
    """Earlier nodes go first: they tend to be easier, and what is learnt helps the later ones.

    It stops at the first output that takes more than so many conflicts.
    """
    timer.begin_turn(METHOD, seconds)
    solver = ConeSolver(miter.logic, timer, "Cadical195")
    for index, output in sorted(miter.open.items(), key=lambda entry: entry[1]):
        answer = solver.possible([output], conflicts) if solver.load_cones([output]) else None
        if answer is None:
            return
        if answer:
            raise miter.refuted(solver.input_values(), METHOD)
        miter.close([index], METHOD)
