"""A spec's `sequence`: one run from the start, with the outputs that each cycle must give."""

from dataclasses import replace
from itertools import repeat

import numpy as np

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import is_constant, negate_if
from circuitnn.logic.lowering import lower
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.deadline import OutOfTime, stage
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.evaluator import core_rows
from circuitnn.model.ports import Bits, Match
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.constraints import table_pairing
from circuitnn.prove.pairing import pair_with_spec
from circuitnn.prove.prover import prove_zero
from circuitnn.prove.replay import mismatch, not_replayed
from circuitnn.prove.sequential.starts import describe_free_starts, free_starts, start_with
from circuitnn.prove.verdict import Verdict
from circuitnn.simulate.simulator import Simulator

_METHOD = "sequence"


def sequence_rows(circuit: Circuit, spec: Spec, sequence: Table, match: Match) -> tuple[Bits, Bits]:
    """The input bits and the wanted output cells of each cycle, in the order of the circuit's ports."""
    ports = pair_with_spec(circuit, spec, match)
    columns = table_pairing(spec, sequence)
    inputs = np.empty_like(sequence.input_bits)
    inputs[:, [ports.inputs[at] for at in columns.inputs]] = sequence.input_bits
    wanted = np.full((len(sequence), circuit.outputs.width), DONT_CARE, np.uint8)
    wanted[:, [ports.outputs[at] for at in columns.outputs]] = sequence.output_bits
    return inputs, wanted


@stage("running the sequence")
def check_sequence(circuit: Circuit, spec: Spec, sequence: Table, match: Match) -> Verdict:
    """Passed at best, since it is one run of many."""
    inputs, wanted = sequence_rows(circuit, spec, sequence, match)
    cares = wanted != DONT_CARE
    if not cares.any():
        raise CircuitError(
            "nothing is checked: the sequence gives no output", sequence.place(), "Fill some in."
        )
    if (cares & (Simulator(circuit).run_cycles(inputs) != wanted)).any():
        return _failed(circuit, sequence, start_with(circuit.initial, repeat(0)), inputs, wanted)
    if None in circuit.initial and (start := _failing_start(circuit, inputs, wanted)):
        return _failed(circuit, sequence, start, inputs, wanted)
    message = f"right on the sequence of {counted(len(sequence), 'cycle')}"
    message += ", from every start" if None in circuit.initial else ""
    return Verdict("passed", _METHOD, f"{message}, but no other was tried")


def with_sequence(verdict: Verdict, run: Verdict, sequence: Table) -> Verdict:
    """One verdict from that on the other checks and that on the sequence. The shorter failure counts."""
    if not run:
        is_shorter = verdict.cycles is not None and len(verdict.cycles) < len(run.cycles or ())
        return verdict if is_shorter else run
    note = f"it is also right on the sequence of {counted(len(sequence), 'cycle')}"
    return replace(verdict, notes=(*verdict.notes, note)) if verdict else verdict


def _failing_start(circuit: Circuit, inputs: Bits, wanted: Bits) -> list[int] | None:
    """The cycles are unrolled until the state no longer depends on its start, as after a reset."""
    core, roots = lower(circuit.core)
    logic, width, wrong = Logic(circuit.initial.count(None)), circuit.outputs.width, []
    state = start_with(circuit.initial, logic.inputs)
    for row, cells in zip(inputs, wanted, strict=True):
        if all(map(is_constant, state)):
            break
        literals = logic.include(core, [*row.tolist(), *state], roots)
        state, given = literals[width:], zip(literals[:width], cells.tolist(), strict=True)
        wrong += [negate_if(literal, cell) for literal, cell in given if cell != DONT_CARE]
    outcome = prove_zero(logic, wrong)
    if outcome.counterexample is not None:
        return start_with(circuit.initial, outcome.counterexample)
    if len(outcome.proved) < len(wrong):
        raise OutOfTime
    return None


def _failed(circuit: Circuit, sequence: Table, start: list[int], inputs: Bits, wanted: Bits) -> Verdict:
    """Some cycle is wrong from this start. They are replayed on the plain evaluator, up to the first."""
    rows, outputs = [], circuit.outputs
    for (_, given), cells in zip(
        core_rows(circuit, map(np.ndarray.tolist, inputs), start), wanted, strict=True
    ):
        rows.append(given[: outputs.width])
        if ((cells != DONT_CARE) & (cells != rows[-1])).any():
            break
    cycle, bits = len(rows) - 1, rows[-1]
    expected = np.where(cells == DONT_CARE, bits, cells).tolist()
    if expected == bits:
        return not_replayed(_METHOD)
    row, free = sequence.place(cycle), free_starts(circuit, start)
    return replace(
        mismatch(
            circuit, inputs[cycle].tolist(), bits, expected, "the sequence", _METHOD, f" in cycle {cycle}"
        ),
        counterexample=None,
        place=row if row.file == circuit.source else circuit.place(),
        cycles=tuple(map(circuit.inputs.gather, inputs[: cycle + 1])),
        cycle_outputs=tuple(map(outputs.gather, rows)),
        start=free,
        notes=describe_free_starts(free, "the circuit"),
    )
