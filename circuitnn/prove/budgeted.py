"""A proof that is limited by work and not by time, so that its outcome is the same on every machine.

Synthesis uses it wherever the outcome steers the search.
"""

from math import inf

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import TRUE
from circuitnn.prove.methods.diagrams import build_diagrams_within
from circuitnn.prove.methods.plain_sat import solve
from circuitnn.prove.miter import Miter, Refuted
from circuitnn.prove.prover import Outcome, prove_zero
from circuitnn.prove.timer import TurnTimer

# Every input is tried if that takes at most this many nodes times assignments.
_EVALUATIONS = 1 << 36
# For each order of the variables, the sizes of all the diagrams that are built may add up to this.
_DIAGRAM_NODES = 1 << 23
_ORDERS = 2
# SAT gets this many conflicts for an output, divided by the graph's nodes. Then the output stays open.
_SAT_WORK = 1 << 27


class _StoppedClock(TurnTimer):
    """No turn ends, and no method adapts to the speed of the machine."""

    @property
    def elapsed(self) -> float:
        return 0

    def running(self, finished: float | None = None) -> bool:
        return True


def prove_zero_within_budget(logic: Logic, outputs: list[int]) -> Outcome:
    if TRUE in outputs or len(logic.nodes) << logic.input_count <= _EVALUATIONS:
        return prove_zero(logic, outputs, timeout=inf)
    miter, timer, counterexample = Miter(logic, outputs), _StoppedClock(inf), None
    try:
        for attempt in range(_ORDERS):
            if miter.open:
                build_diagrams_within(miter, timer, attempt, _DIAGRAM_NODES)
        if miter.open:
            solve(miter, timer, inf, _SAT_WORK // len(logic.nodes))
    except Refuted as refuted:
        counterexample = refuted.bits
    return Outcome(
        frozenset(range(len(outputs))).difference(miter.open), counterexample, ", ".join(miter.methods)
    )
