"""Replays one input on the plain evaluator, against the spec in Python's integers, and says what is wrong.

Gates and specs share code on the way to a miter, where a fault would cancel out. This shares none of it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from circuitnn.language.checks.monitor import Monitor
from circuitnn.model.circuit import Circuit, Reference, Spec
from circuitnn.model.deadline import stage
from circuitnn.model.errors import listing
from circuitnn.model.evaluator import evaluate, output_bits, trace
from circuitnn.model.ports import describe_values
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.assertions import asserted_sources, describe_broken, place_of_broken, probes_for
from circuitnn.prove.constraints import reference_pairing, table_pairing
from circuitnn.prove.pairing import Pairing
from circuitnn.prove.verdict import Verdict


@stage("replaying an input on the plain evaluator")
def replay(
    circuit: Circuit, spec: Spec, pairing: Pairing, bits: Sequence[int], method: str
) -> Verdict | None:
    """The failed verdict for these input bits of the circuit, or None if it is right there."""
    monitor, inputs = Monitor(spec, probes_for(circuit, spec).ports), [bits[at] for at in pairing.inputs]
    if not monitor.admits(inputs):
        return None
    signals = evaluate(circuit, bits)
    actual = [signals[driver] for driver in circuit.drivers]
    for check, wanted in _expected(spec, monitor, inputs):
        expected = list(actual)
        for position, bit in wanted.items():
            expected[pairing.outputs[position]] = bit
        if expected != actual:
            return wrong_outputs(circuit, bits, actual, expected, check, method)
    sources = asserted_sources(circuit, spec, pairing) if spec.assertions else []
    if not (broken := monitor.broken([signals[each] if isinstance(each, str) else each for each in sources])):
        return None
    given = circuit.inputs.gather(bits)
    return Verdict(
        "failed",
        method,
        describe_broken(circuit, broken, given),
        counterexample=given,
        actual=broken.values,
        place=place_of_broken(circuit, broken),
        assertion=broken.assertion.text,
    )


def wrong_outputs(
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
    ours, theirs = (circuit.outputs.format_value(first, values[first]) for values in (got, wanted))
    message = f"{first} is {ours}, but {check} says {theirs}"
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
        labels=circuit.outputs.labels,
        place=circuit.place(culprit),
    )


def _expected(spec: Spec, monitor: Monitor, bits: Sequence[int]) -> Iterator[tuple[str, dict[int, int]]]:
    """The name of each check that applies, and the bit that it wants at some output positions."""
    if spec.expressions:
        yield "the spec", monitor.wanted(bits)
    if spec.table is not None:
        yield "the truth table", _table_bits(spec, spec.table, bits)
    if spec.reference:
        name = Path(spec.reference.circuit.source or "the reference").name
        yield name, _reference_bits(spec, spec.reference, bits)


def _table_bits(spec: Spec, table: Table, bits: Sequence[int]) -> dict[int, int]:
    pairing = table_pairing(spec, table)
    inverse = np.array([1 - bits[position] for position in pairing.inputs], np.uint8)
    rows = table.output_bits[(table.input_bits != inverse).all(axis=1)]
    wanted = {}
    for position, cells in zip(pairing.outputs, rows.T.tolist(), strict=True):
        if 1 in cells:
            wanted[position] = 1
        elif DONT_CARE not in cells if table.unlisted == "zero" else 0 in cells:
            wanted[position] = 0
    return wanted


def _reference_bits(spec: Spec, reference: Reference, bits: Sequence[int]) -> dict[int, int]:
    pairing = reference_pairing(spec, reference)
    circuit, theirs = reference.circuit, [bits[position] for position in pairing.inputs]
    values = output_bits(circuit, theirs)
    free = output_bits(circuit.dont_care, theirs) if circuit.dont_care else [0] * len(values)
    cells = zip(pairing.outputs, values, free, strict=True)
    return {position: value for position, value, dont_care in cells if not dont_care}
