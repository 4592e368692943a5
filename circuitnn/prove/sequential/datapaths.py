"""Pairs off registers alone, and leaves the logic between them to the combinational prover.

That has methods for arithmetic, where SAT fails. It starts afresh on each question, so the last answer is
itself the recheck of the invariant.
"""

from collections.abc import Sequence
from math import inf

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import copied
from circuitnn.prove.prover import Outcome, prove_zero
from circuitnn.prove.sequential.claims import obligation
from circuitnn.prove.sequential.classes import Classes
from circuitnn.prove.sequential.search import ModelCheck, Steps
from circuitnn.prove.sequential.system import TransitionSystem
from circuitnn.prove.sequential.unrolling import Unrolling, merged

METHOD = "register correspondence"
# The deepest pipeline that is unrolled.
_MOST_CYCLES = 8
_FIRST_SECONDS = 0.5


def prove_datapath(search: ModelCheck) -> Steps[None]:
    """Shows that nothing is bad a few cycles after any state, and nothing before that from the start."""
    system = search.system
    system = merged(system, (yield from _equal_registers(search, system))).trimmed()
    from_any, from_start = Unrolling(system, _MOST_CYCLES), Unrolling(system, _MOST_CYCLES)
    from_any.restart(from_start=False)
    for _ in range(_MOST_CYCLES):
        outcome = yield from _decide(
            search, from_any.logic, copied(from_any.add_frame({}).copies, system.bad)
        )
        if outcome.counterexample is None:
            search.record_proof(f"{METHOD}, {outcome.method}")
            return
        outcome = yield from _decide(
            search, from_start.logic, copied(from_start.add_frame({}).copies, system.bad)
        )
        if outcome.counterexample is not None:
            search.record_failure(
                from_start.trace(dict(enumerate(outcome.counterexample, 1))), outcome.method
            )
            return
        search.record_safe(from_start.cycles)


def _equal_registers(search: ModelCheck, system: TransitionSystem) -> Steps[dict[int, int]]:
    """Leaders that hold at the start, where all are 0, and after any cycle in which they held."""
    classes, unrolling = Classes(system, registers_only=True), Unrolling(system, 2)
    yield from classes.run_from_start()
    while True:
        leaders = classes.leaders()
        claims = obligation(unrolling, leaders, 1, from_start=False).claims
        outcome = yield from _decide(
            search, unrolling.logic, [unrolling.logic.xor(*claim[1:]) for claim in claims]
        )
        if outcome.counterexample is None:
            return leaders
        yield from classes.run_solutions(unrolling, [dict(enumerate(outcome.counterexample, 1))], leaders)


def _decide(search: ModelCheck, logic: Logic, outputs: Sequence[int]) -> Steps[Outcome]:
    """A proof or a counterexample. The prover cannot pause, so it gets twice the time at each try."""
    seconds = _FIRST_SECONDS
    while True:
        yield
        # A failure that is already known needs time to be replayed.
        most = inf if search.failure is None else search.timer.remaining / 2
        outcome = prove_zero(logic, outputs, timeout=min(seconds, most))
        if outcome.counterexample is not None or len(outcome.proved) == len(outputs):
            return outcome
        seconds *= 2
