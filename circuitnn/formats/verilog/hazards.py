"""Showing that no input brings about a latch, a z or an x, in any state that can be reached."""

from collections.abc import Sequence

from circuitnn.formats.netlists.and_graph import Latch
from circuitnn.formats.verilog.nets import Hazard
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, node_of
from circuitnn.logic.simulation import simulate
from circuitnn.model.deadline import in_time, seconds_left
from circuitnn.model.errors import CircuitError, Place, Undecided
from circuitnn.model.ports import Ports, describe_values

_PROOF_SECONDS = 60.0


def example(logic: Logic, conditions: Sequence[int], place: Place) -> Sequence[int] | None:
    """An input on which one of the conditions is 1, if there is any."""
    open_conditions = sorted(set(conditions) - {FALSE})
    if not open_conditions:
        return None
    from circuitnn.prove.prover import prove_zero

    outcome = prove_zero(logic, open_conditions, timeout=min(_PROOF_SECONDS, seconds_left()))
    if outcome.counterexample is None and len(outcome.proved) < len(open_conditions):
        raise _out_of_time(place)
    return outcome.counterexample


def reachable_example(
    logic: Logic, conditions: Sequence[int], latches: Sequence[Latch], place: Place
) -> Sequence[int] | None:
    """The inputs and the state in a cycle of some run in which one of the conditions is 1."""
    bits = example(logic, conditions, place)
    if bits is None or not latches:
        return bits
    from circuitnn.prove.sequential.machine import Machine
    from circuitnn.prove.sequential.prover import prove_never

    machine = Machine(logic, [latch.next for latch in latches], [latch.initial for latch in latches])
    outcome = prove_never(machine, conditions, shortest=False, timeout=min(_PROOF_SECONDS, seconds_left()))
    if outcome.proved:
        return None
    if outcome.failure is None:
        raise _out_of_time(place)
    state, rows = outcome.failure
    for row in in_time(rows[:-1], len(logic.nodes)):
        values = simulate(logic, [*row, *state], 1)
        state = [values[literal] for literal in machine.next]
    return [*rows[-1], *state]


def first_error(
    logic: Logic, hazards: Sequence[Hazard], bits: Sequence[int], names: Ports, clock: str | None
) -> CircuitError:
    """That of the first hazard that these bits bring about."""
    happens = simulate(logic, bits, 1)
    condition, error = next(hazard for hazard in hazards if happens[hazard.condition])
    values = {name: value for name, value in names.gather(bits).items() if name != clock}
    when = f" when {describe_values(values)}" if node_of(condition) else ""
    return CircuitError(error.cause + when, error.place, error.hint)


def _out_of_time(place: Place) -> Undecided:
    cause = "out of time, while showing that no latch or x reaches an output"
    return Undecided(cause, place, "Give each case a default that is not x.")
