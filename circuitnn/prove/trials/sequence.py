"""A spec's `sequence`: one run from the start, with the outputs that each cycle must give."""

from dataclasses import replace

import numpy as np

from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.deadline import stage
from circuitnn.model.errors import CircuitError, counted, listing
from circuitnn.model.evaluator import output_rows
from circuitnn.model.ports import Bits, Match, describe_values
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.constraints import table_pairing
from circuitnn.prove.pairing import pair
from circuitnn.prove.verdict import Verdict
from circuitnn.simulate.simulator import Simulator

_METHOD = "sequence"


@stage("running the sequence")
def check_sequence(circuit: Circuit, spec: Spec, sequence: Table, match: Match) -> Verdict:
    """Passed at best, since it is one run of many."""
    ports = pair((circuit.inputs, circuit.outputs), (spec.inputs, spec.outputs), match, circuit.place())
    columns = table_pairing(spec, sequence)
    inputs = np.empty_like(sequence.input_bits)
    inputs[:, [ports.inputs[at] for at in columns.inputs]] = sequence.input_bits
    wanted = np.full((len(sequence), circuit.outputs.width), DONT_CARE, np.uint8)
    wanted[:, [ports.outputs[at] for at in columns.outputs]] = sequence.output_bits
    cares = wanted != DONT_CARE
    if not cares.any():
        raise CircuitError(
            "nothing is checked: the sequence gives no output", sequence.place(), "Fill some in."
        )
    wrong = np.flatnonzero((cares & (Simulator(circuit).run_cycles(inputs) != wanted)).any(axis=1))
    if len(wrong):
        return _failed(circuit, sequence, inputs[: wrong[0] + 1], wanted[wrong[0]])
    message = f"right on the sequence of {counted(len(sequence), 'cycle')}, but no other was tried"
    notes = ("state that may start at any value was started at 0",) * (None in circuit.initial)
    return Verdict("passed", _METHOD, message, notes=notes)


def with_sequence(verdict: Verdict, sequence: Table) -> Verdict:
    """The verdict on the other checks, given that the sequence was right."""
    note = f"it is also right on the sequence of {counted(len(sequence), 'cycle')}"
    return replace(verdict, notes=(*verdict.notes, note)) if verdict else verdict


def _failed(circuit: Circuit, sequence: Table, inputs: Bits, wanted: Bits) -> Verdict:
    """The last of these cycles is wrong. They are replayed on the plain evaluator."""
    cycle, outputs = len(inputs) - 1, circuit.outputs
    rows = output_rows(circuit, inputs.tolist())
    bits = rows[-1]
    actual, expected = outputs.gather(bits), outputs.gather(np.where(wanted == DONT_CARE, bits, wanted))
    wrong = [name for name in actual if actual[name] != expected[name]]
    if not wrong:
        return Verdict("undecided", _METHOD, "a counterexample did not replay, which is a fault in circuitnn")
    first, cycles = wrong[0], tuple(map(circuit.inputs.gather, inputs))
    ours, theirs = (outputs.format_value(first, values[first]) for values in (actual, expected))
    message = f"{first} is {ours} in cycle {cycle}, but the sequence says {theirs}"
    message += f", at {describe_values(cycles[-1])}" if cycles[-1] else ""
    message += f"; also wrong there: {listing(wrong[1:])}" if wrong[1:] else ""
    row = sequence.place(cycle)
    return Verdict(
        "failed",
        _METHOD,
        message,
        expected={name: expected[name] for name in wrong},
        actual={name: actual[name] for name in wrong},
        place=row if row.file == circuit.source else circuit.place(),
        cycles=cycles,
        cycle_outputs=tuple(map(outputs.gather, rows)),
    )
