"""Replays one input on the plain evaluator, and says what is wrong there."""

from collections.abc import Sequence

from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import listing
from circuitnn.model.evaluator import output_bits, trace
from circuitnn.model.numbers import format_value
from circuitnn.model.ports import describe_values
from circuitnn.prove.expectations import expectations
from circuitnn.prove.pairing import Pairing
from circuitnn.prove.verdict import Verdict


def replay(
    circuit: Circuit, spec: Spec, pairing: Pairing, bits: Sequence[int], method: str
) -> Verdict | None:
    """The failed verdict for these input bits of the circuit, or None if it is right there."""
    actual = output_bits(circuit, bits)
    for check, wanted in expectations(spec, [bits[position] for position in pairing.inputs]):
        expected = list(actual)
        for position, bit in wanted.items():
            expected[pairing.outputs[position]] = bit
        if expected != actual:
            return _failed(circuit, bits, actual, expected, check, method)
    return None


def _failed(
    circuit: Circuit, bits: Sequence[int], actual: list[int], expected: list[int], check: str, method: str
) -> Verdict:
    inputs = circuit.inputs.gather(bits)
    got, wanted = circuit.outputs.gather(actual), circuit.outputs.gather(expected)
    first, *others = wrong = [name for name in got if got[name] != wanted[name]]
    positions = [position for position, bit in enumerate(actual) if bit != expected[position]]
    drivers = tuple(circuit.drivers[position] for position in positions)
    # Where an output is only a wire to an input, the wire is at fault.
    culprit = circuit.outputs.names[positions[0]] if drivers[0] in circuit.inputs.position else drivers[0]
    cone = {gate.name for gate in circuit.cone(drivers)}
    steps = tuple(step for step in trace(circuit, bits) if step.gate.name in cone)
    message = f"{first} is {format_value(got[first])}, but {check} says {format_value(wanted[first])}"
    message += f", at {describe_values(inputs)}" if inputs else ""
    message += f"; also wrong there: {listing(others)}" if others else ""
    if tied := [step.gate.name for step in steps if step.total == 0]:
        sits = "sits exactly on its" if len(tied) == 1 else "sit exactly on their"
        message += f"; {listing(tied, 4)} {sits} threshold, and a sum of 0 gives 0"
    return Verdict(
        "failed",
        method,
        message,
        counterexample=inputs,
        expected={name: wanted[name] for name in wrong},
        actual={name: got[name] for name in wrong},
        steps=steps,
        place=circuit.place(culprit),
    )
