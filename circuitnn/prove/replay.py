"""Replays inputs on the plain evaluator, against the spec in Python's integers, and says what is wrong.

Gates and specs share code on the way to a miter, where a fault would cancel out. This shares none of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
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
    run = Replay(circuit, spec, pairing, method)
    return run.step(bits) if run.admits(bits) else None


def not_replayed(method: str) -> Verdict:
    return Verdict("undecided", method, "a counterexample did not replay, which is a fault in circuitnn")


class Replay:
    """One run, from given states of the circuit and its reference. In each cycle, call both methods once."""

    def __init__(
        self,
        circuit: Circuit,
        spec: Spec,
        pairing: Pairing,
        method: str,
        state: Sequence[int] = (),
        reference_state: Sequence[int] = (),
    ) -> None:
        self._circuit, self._spec, self._pairing, self._method = circuit, spec, pairing, method
        self._state, self._reference_state = state, reference_state
        self._monitor = Monitor(spec, probes_for(circuit, spec).ports)
        self._asserted = asserted_sources(circuit, spec, pairing) if spec.assertions else []
        # The circuit's output bits in the last cycle.
        self.outputs: list[int] = []

    def admits(self, bits: Sequence[int]) -> bool:
        return self._monitor.admits([bits[at] for at in self._pairing.inputs])

    def step(self, bits: Sequence[int], when: str = "") -> Verdict | None:
        """The failed verdict for this cycle, if any. `when` may name it, as in " in cycle 3"."""
        circuit, pairing, seen = self._circuit, self._pairing, [*bits, *self._state]
        signals = evaluate(circuit.core, seen)
        self.outputs = actual = [signals[driver] for driver in circuit.drivers]
        self._state = [signals[signal] for signal in circuit.next]
        for check, wanted in self._expected([bits[at] for at in pairing.inputs]):
            expected = list(actual)
            for position, bit in wanted.items():
                expected[pairing.outputs[position]] = bit
            if expected != actual:
                return wrong_outputs(circuit, seen, actual, expected, check, self._method, when)
        broken = self._monitor.broken(
            [signals[each] if isinstance(each, str) else each for each in self._asserted]
        )
        if not broken:
            return None
        given = circuit.inputs.gather(bits)
        return Verdict(
            "failed",
            self._method,
            describe_broken(circuit, broken, given, when),
            counterexample=given,
            actual=broken.values,
            place=place_of_broken(circuit, broken),
            assertion=broken.assertion.text,
        )

    def _expected(self, bits: Sequence[int]) -> Iterator[tuple[str, dict[int, int]]]:
        """The name of each check that applies, and the bit that it wants at some output positions."""
        spec = self._spec
        if spec.expressions:
            yield "the spec", self._monitor.wanted(bits)
        if spec.table is not None:
            yield "the truth table", _table_bits(spec, spec.table, bits)
        if spec.reference:
            name = Path(spec.reference.circuit.source or "the reference").name
            yield name, self._reference_bits(spec.reference, bits)

    def _reference_bits(self, reference: Reference, bits: Sequence[int]) -> dict[int, int]:
        pairing = reference_pairing(self._spec, reference)
        circuit, theirs = reference.circuit, [bits[position] for position in pairing.inputs]
        given = output_bits(circuit.core, [*theirs, *self._reference_state])
        values, self._reference_state = given[: circuit.outputs.width], given[circuit.outputs.width :]
        free = output_bits(circuit.dont_care, theirs) if circuit.dont_care else [0] * len(values)
        cells = zip(pairing.outputs, values, free, strict=True)
        return {position: value for position, value, dont_care in cells if not dont_care}


def wrong_outputs(
    circuit: Circuit,
    bits: Sequence[int],
    actual: list[int],
    expected: list[int],
    check: str,
    method: str,
    when: str = "",
) -> Verdict:
    """`bits` are those of the inputs and then the state."""
    verdict = mismatch(circuit, bits, actual, expected, check, method, when)
    positions = [position for position, bit in enumerate(actual) if bit != expected[position]]
    drivers = tuple(circuit.drivers[position] for position in positions)
    # Where an output is only a wire to an input, the wire is at fault.
    culprit = (
        circuit.outputs.names[positions[0]] if drivers[0] in circuit.core.inputs.position else drivers[0]
    )
    cone = {gate.name for gate in circuit.cone(drivers)}
    steps = tuple(step for step in trace(circuit.core, bits) if step.gate.name in cone)
    message = verdict.message
    if tied := [step.gate.name for step in steps if step.total == 0]:
        sits = "sits exactly on its" if len(tied) == 1 else "sit exactly on their"
        message += f"; {listing(tied, 4)} {sits} threshold, and a sum of 0 gives 0"
    return replace(verdict, message=message, steps=steps, place=circuit.place(culprit))


def mismatch(
    circuit: Circuit,
    bits: Sequence[int],
    actual: Sequence[int],
    expected: Sequence[int],
    check: str,
    method: str,
    when: str,
) -> Verdict:
    """The failed verdict on some output bits, before the gates behind them are looked at."""
    inputs, outputs = circuit.inputs.gather(bits), circuit.outputs
    got, wanted = outputs.gather(actual), outputs.gather(expected)
    first, *others = wrong = [name for name in got if got[name] != wanted[name]]
    ours, theirs = (outputs.format_value(first, values[first]) for values in (got, wanted))
    message = f"{first} is {ours}{when}, but {check} says {theirs}"
    message += f", at {describe_values(inputs)}" if inputs else ""
    message += f"; also wrong there: {listing(others)}" if others else ""
    got, wanted = ({name: values[name] for name in wrong} for values in (got, wanted))
    return Verdict("failed", method, message, inputs, wanted, got, labels=outputs.labels)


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
