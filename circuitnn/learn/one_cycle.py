"""A clocked circuit's checks, restated for one cycle, so that gates can learn from them as from any spec."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from circuitnn.model.circuit import Circuit, Learner, Reference, Spec
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Bits, Ports, describe_values
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.pairing import pair_with_spec
from circuitnn.prove.sequential.machine import Product
from circuitnn.prove.sequential.starts import start_with
from circuitnn.prove.trials.sequence import sequence_rows
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.simulator import Simulator

# The random runs whose cycles become examples.
_RUNS, _CYCLES = 256, 64


def one_cycle(circuit: Circuit, learners: Sequence[Learner]) -> Circuit:
    """The circuit's core, with a spec of its own if the circuit has anything to learn from."""
    spec, core = circuit.spec, circuit.core
    if spec is None or not (spec.gives_outputs or spec.sequence):
        return core
    if spec.reference and _has_same_state(circuit, theirs := spec.reference.circuit):
        outputs = Ports([*theirs.outputs.names, *core.outputs.names[circuit.outputs.width :]])
        reference = Reference(replace(theirs.core, outputs=outputs), place=spec.reference.place)
        return replace(core, spec=Spec(core.inputs, core.outputs, reference=reference))
    _check_state_is_fixed(circuit, learners)
    cycles = [*_random_cycles(circuit, spec)] if spec.gives_outputs else []
    cycles += [_sequence_cycles(circuit, spec, spec.sequence)] if spec.sequence else []
    return replace(core, spec=Spec.of_table(_as_table(core, np.concatenate(cycles))))


def _as_table(core: Circuit, cycles: Bits) -> Table:
    """One row for each input and state that some cycle has. It leaves the next state free."""
    seen, cells = np.hsplit(cycles, [core.inputs.width])
    rows, row_of_cycle = np.unique(seen, axis=0, return_inverse=True)
    wanted = np.full((len(rows), core.outputs.width), DONT_CARE, np.uint8)
    cycle, output = np.nonzero(cells != DONT_CARE)
    wanted[row_of_cycle[cycle], output] = cells[cycle, output]
    clashes = np.flatnonzero(wanted[row_of_cycle[cycle], output] != cells[cycle, output])
    if len(clashes):
        clash = clashes[0]
        where = describe_values(core.inputs.gather(seen[cycle[clash]]))
        raise CircuitError(
            f"the checks want both 0 and 1 of '{core.outputs.names[output[clash]]}' at {where}",
            core.place(core.drivers[output[clash]]),
            "Add state that tells those cycles apart.",
        )
    return Table(core.inputs, core.outputs, rows, wanted, source=core.source)


def _has_same_state(ours: Circuit, theirs: Circuit) -> bool:
    return (ours.state.names, ours.initial) == (theirs.state.names, theirs.initial)


def _check_state_is_fixed(circuit: Circuit, learners: Sequence[Learner]) -> None:
    """Checks say what the outputs must be, but not how the state encodes the past."""
    behind_state = {gate.name for gate in circuit.cone(circuit.next)}
    for learner in learners:
        if learner.gate in behind_state:
            raise CircuitError(
                f"'{learner.gate}' decides the next state, and the checks do not say what that must be",
                circuit.place(learner.gate),
                "Name its function, as in 'train: MAJ', or give a 'reference' with the same state and start.",
            )


def _random_cycles(circuit: Circuit, spec: Spec) -> Iterator[Bits]:
    """Rows of inputs, state and wanted outputs, for each cycle in which the assumption has held so far."""
    pairing = pair_with_spec(circuit, spec, "name")
    product = Product(circuit, replace(spec, assertions=()), pairing)
    logic, following, initial, assumed = product.machine
    cells = [literal for _, value, care in product.wanted for literal in (value, care)]
    engine, rng = Engine(logic, [assumed, *following, *cells], threads=1), np.random.default_rng(0)
    state = np.array(
        [start_with(initial, rng.integers(2, size=len(initial))) for _ in range(_RUNS)], np.uint8
    )
    for _ in in_time(range(_CYCLES), len(logic.nodes)):
        seen = np.hstack([rng.integers(2, size=(len(state), circuit.inputs.width), dtype=np.uint8), state])
        counts, state, given = np.hsplit(engine.run(seen), [1, 1 + len(following)])
        rows = np.full((len(seen), circuit.outputs.width), DONT_CARE, np.uint8)
        for (position, *_), value, care in zip(product.wanted, given.T[::2], given.T[1::2], strict=True):
            np.copyto(rows[:, pairing.outputs[position]], value, where=care == 1)
        # A run that would break the assumption waits, and tries other inputs.
        state = np.where(counts, state, seen[:, circuit.inputs.width :])
        yield np.hstack([seen[:, : circuit.core.inputs.width], rows])[counts[:, 0] == 1]


def _sequence_cycles(circuit: Circuit, spec: Spec, sequence: Table) -> Bits:
    inputs, wanted = sequence_rows(circuit, spec, sequence, "name")
    shown = replace(circuit, outputs=circuit.state, drivers=circuit.state.names)
    return np.hstack([inputs, Simulator(shown).run_cycles(inputs), wanted])
