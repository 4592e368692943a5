"""Asks the prover for one row on which a literal is 1, where random rows found none."""

from collections.abc import Sequence

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import node_of
from circuitnn.model.deadline import check_deadline
from circuitnn.model.errors import Place, Undecided
from circuitnn.model.progress import Progress
from circuitnn.prove.prover import prove_zero

_SECONDS = 60
_SAT_CALLS, _CALL_CONFLICTS = 3, 1000


def find_counterexample(
    logic: Logic, literals: Sequence[int], place: Place, progress: Progress
) -> Sequence[int] | None:
    """None is a proof that there is no such row.

    Which of the prover's methods answers first depends on the machine's load, and so would the learned
    weights. A SAT search of fixed effort goes first, since it always finds the same row.
    """
    from circuitnn.prove.solver import ConeSolver
    from circuitnn.prove.timer import TurnTimer

    timer, wanted = TurnTimer(float("inf")), logic.any_of(literals)
    solver = ConeSolver(logic, timer, "Minisat22")
    possible: bool | None = None

    def search() -> None:
        nonlocal possible
        solver.load_cones([wanted])
        answers = (solver.possible([wanted], _CALL_CONFLICTS) for _ in range(_SAT_CALLS))
        possible = next((answer for answer in answers if answer is not None), None)

    timer.supervise(search, progress)
    if possible:
        values = solver.input_values()
        return [values.get(node_of(literal), 0) for literal in logic.inputs]
    if possible is False:
        return None
    outcome = prove_zero(logic, literals, timeout=_SECONDS, progress=progress)
    if outcome.counterexample is None and len(outcome.proved) < len(literals):
        check_deadline()
        raise Undecided(
            f"the learned weights could be neither proved nor refuted in {_SECONDS} s",
            place,
            "Train smaller parts, each in a file of its own.",
        )
    return outcome.counterexample
