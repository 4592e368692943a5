"""Showing that no input brings about a latch, a z or an x."""

from collections.abc import Sequence

from circuitnn.formats.verilog.nets import Hazard
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, node_of
from circuitnn.model.deadline import seconds_left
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


def first_error(logic: Logic, hazards: Sequence[Hazard], inputs: Ports, bits: Sequence[int]) -> CircuitError:
    """That of the first hazard that these bits bring about."""
    # With every input constant, each condition folds to its value.
    happens = Logic(0).include(logic, bits, [condition for condition, _ in hazards])
    condition, error = next(hazard for hazard, hit in zip(hazards, happens, strict=True) if hit)
    when = f" when {describe_values(inputs.gather(bits))}" if node_of(condition) else ""
    return CircuitError(error.cause + when, error.place, error.hint)


def _out_of_time(place: Place) -> Undecided:
    cause = "out of time, while showing that no latch or x reaches an output"
    return Undecided(cause, place, "Give each case a default that is not x.")
