"""The rows that a page checks when a circuit has too many to list."""

from collections.abc import Sequence

import numpy as np

from circuitnn.logic.graph import Logic
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.ports import Bits
from circuitnn.model.table import DONT_CARE
from circuitnn.prove.constraints import assumption, table_pairing
from circuitnn.prove.prover import prove_zero
from circuitnn.prove.verdict import Verdict
from circuitnn.simulate.engine import Engine

_SAMPLED_ROWS = 1024
# How far a row wanders from the one that the prover found to meet an assumption.
_WALK_STEPS = 128


def sample_rows(circuit: Circuit, specs: Sequence[Spec], verdicts: Sequence[Verdict], seconds: float) -> Bits:
    """Rows of the table, each counterexample, and random rows that meet the assumption, in counting order."""
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 2, (_SAMPLED_ROWS, circuit.inputs.width), np.uint8)
    rows[-2], rows[-1] = 0, 1
    if specs and specs[0].assume:
        rows = _meeting_assumption(specs[0], rows, rng, seconds)
    for spec in specs:
        if spec.table is not None:
            listed = spec.table.input_bits[:_SAMPLED_ROWS]
            cells = (slice(len(listed)), list(table_pairing(spec, spec.table).inputs))
            rows[cells] = np.where(listed == DONT_CARE, rows[cells], listed)
    for verdict in verdicts:
        if wrong := verdict.counterexample:
            rows = np.concatenate([rows, np.array([circuit.inputs.flatten(wrong)], np.uint8)])
    significance = [position for port in circuit.inputs for position in reversed(port.positions)]
    return rows[np.unique(rows[:, significance], axis=0, return_index=True)[1]]


def _meeting_assumption(spec: Spec, rows: Bits, rng: np.random.Generator, seconds: float) -> Bits:
    """A row that breaks it gives way to a random walk, which never leaves the rows that meet it."""
    logic = Logic(spec.inputs.width)
    assumed = assumption(logic, spec, logic.inputs)
    start = prove_zero(logic, [assumed], timeout=seconds).counterexample
    if start is None:
        return rows
    engine = Engine(logic, [assumed], threads=1)
    walkers = np.tile(np.array(start, np.uint8), (len(rows), 1))
    for _ in range(_WALK_STEPS):
        # Two bits at once keep a count or an equality that one alone would break. A third changes parity.
        moved = walkers.copy()
        for _ in range(rng.integers(1, 4)):
            moved[np.arange(len(rows)), rng.integers(spec.inputs.width, size=len(rows))] ^= 1
        walkers = np.where(engine.run(moved), moved, walkers)
    return np.where(engine.run(rows), rows, walkers)
