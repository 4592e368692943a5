"""What is left of a verdict on a network's exact function, once float rounding is allowed for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from circuitnn.logic.graph import Logic
from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit, Fragility, Spec
from circuitnn.model.deadline import Deadline, OutOfTime, seconds_left
from circuitnn.model.errors import Undecided
from circuitnn.model.ports import Match
from circuitnn.prove.constraints import assumption, constraints, violations
from circuitnn.prove.pairing import pair_with_spec
from circuitnn.prove.prover import prove_zero
from circuitnn.prove.sequential.machine import has_state
from circuitnn.prove.verdict import Verdict

# The search for a proof that rounding changes nothing gets this long. A wide network seldom has one.
_MOST_SECONDS = 10.0


def under_rounding(
    verdict: Verdict, circuit: Circuit, spec: Spec | None = None, match: Match = "name"
) -> Verdict:
    """A proof stands only if it holds whichever way each fragile neuron is decided."""
    sides = [circuit, spec.reference.circuit] if spec and spec.reference else [circuit]
    parts = [part.circuit for part in spec.uses.values()] if spec else []
    neurons = tuple(dict.fromkeys(name for each in sides + parts for name in each.fragility.neurons))
    if not neurons or verdict.status == "undecided":
        return verdict
    doubt = Fragility(neurons)
    if verdict.status != "proved":
        return replace(verdict, notes=(*verdict.notes, f"this is in exact arithmetic; {doubt}"))
    can_loosen = all(each.fragility.loosened or not each.fragility.neurons for each in sides)
    if spec and can_loosen and not has_state(circuit, spec) and not any(x.fragility.neurons for x in parts):
        with suppress(OutOfTime, Undecided), Deadline(min(_MOST_SECONDS, seconds_left() / 2)).enforced():
            if _holds_either_way(circuit, spec, match, sides):
                return replace(verdict, notes=(*verdict.notes, f"{doubt}, and this holds either way"))
    return replace(verdict, status="passed", message=f"{verdict.message} in exact arithmetic, but {doubt}")


def _holds_either_way(circuit: Circuit, spec: Spec, match: Match, sides: Sequence[Circuit]) -> bool:
    loose = {id(each): each.fragility.loosened() for each in sides if each.fragility.loosened}
    width = circuit.inputs.width
    logic = Logic(width + sum(each.inputs.width - width for each in loose.values()))
    given, free = logic.inputs[:width], list(logic.inputs[width:])

    def lower(logic: Logic, each: Circuit, inputs: Sequence[int]) -> list[int]:
        each = loose.get(id(each), each)
        return lower_into(
            logic, each, [*inputs, *(free.pop() for _ in range(each.inputs.width - len(inputs)))]
        )

    pairing = pair_with_spec(circuit, spec, match)
    inputs, rounded = [given[position] for position in pairing.inputs], lower(logic, circuit, given)
    wrong = violations(
        logic, constraints(logic, spec, inputs, lower), [rounded[at] for at in pairing.outputs]
    )
    if spec.assertions:
        # They were proved of the exact outputs, so those must not change.
        exact, assumed = lower_into(logic, circuit, given), assumption(logic, spec, inputs)
        wrong += [logic.and_(assumed, differs) for differs in map(logic.xor, rounded, exact)]
    return len(prove_zero(logic, wrong).proved) == len(wrong)
