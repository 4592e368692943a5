"""What the page checks a circuit against: rows that it can run, and a spec that its YAML can carry."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from circuitnn.logic.graph import Logic
from circuitnn.model.circuit import Circuit, Reference, Spec
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.ports import Bits, describe_values
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.constraints import required, table_pairing
from circuitnn.prove.coverage import checked_outputs, rows_left_out
from circuitnn.prove.prover import prove_zero
from circuitnn.prove.verdict import Status
from circuitnn.simulate.engine import Engine

# A browser runs this many rows again between two steps of a slider.
_MOST_EXHAUSTIVE_BITS = 12
_SAMPLED_ROWS = 1024


class PageCheck(NamedTuple):
    """`spec` names no other file, and asks of each row just what `data` does."""

    spec: Spec
    data: dict[str, Any]


def page_check(circuit: Circuit) -> PageCheck:
    """A circuit with nothing to meet is checked against what it does now."""
    original = Spec(circuit.inputs, circuit.outputs, reference=Reference(circuit))
    check = _check(circuit.spec, "the spec") if circuit.spec and circuit.spec.has_checks else None
    check = check or _check(original, "the original circuit")
    if check is None:
        raise CircuitError(
            "the circuit has no output for a page to show", circuit.place(), "Draw it as .svg."
        )
    return check


def _check(spec: Spec, against: str) -> PageCheck | None:
    exhaustive = spec.inputs.width <= _MOST_EXHAUSTIVE_BITS
    if not exhaustive and spec.table is not None and spec.table.unlisted == "unknown":
        spec = replace(spec, table=_first_rows(spec.table))
    rows = spec.inputs.counting_rows() if exhaustive else _sample(spec)
    needs = _needs(spec, rows)
    if (needs == DONT_CARE).all():
        return None
    if spec.reference or (spec.table is not None and not exhaustive):
        spec = replace(spec, reference=None, table=Table(spec.inputs, spec.outputs, rows, needs))
    best = _best_status(spec) if exhaustive else "undecided" if spec.expressions else "passed"
    data = {"rows": _texts(rows), "needs": _texts(needs), "sampled": not exhaustive}
    return PageCheck(spec, {**data, "best": best, "against": against})


def _first_rows(table: Table) -> Table:
    kept = slice(_SAMPLED_ROWS)
    return replace(table, input_bits=table.input_bits[kept], output_bits=table.output_bits[kept], lines=None)


def _sample(spec: Spec) -> Bits:
    """The rows of the spec's table, then random ones, all in counting order."""
    rows = np.random.default_rng(0).integers(0, 2, (_SAMPLED_ROWS, spec.inputs.width), np.uint8)
    rows[-2], rows[-1] = 0, 1
    if spec.table is not None:
        listed = spec.table.input_bits[:_SAMPLED_ROWS]
        cells = (slice(len(listed)), list(table_pairing(spec, spec.table).inputs))
        rows[cells] = np.where(listed == DONT_CARE, rows[cells], listed)
    significance = [position for port in spec.inputs for position in reversed(port.positions)]
    return rows[np.unique(rows[:, significance], axis=0, return_index=True)[1]]


def _needs(spec: Spec, rows: Bits) -> Bits:
    logic = Logic(spec.inputs.width)
    literals = [literal for pair in required(logic, spec, logic.inputs) for literal in pair]
    musts = Engine(logic, literals).run(rows)
    ones, zeros = musts[:, ::2], musts[:, 1::2]
    for row, position in np.argwhere(ones & zeros)[:1]:
        where = describe_values(spec.inputs.gather(rows[row]))
        raise CircuitError(
            f"the checks contradict each other on '{spec.outputs.names[position]}' at {where}",
            Place(spec.source),
            "Correct one of them, or draw a still picture.",
        )
    return np.where(ones | zeros, ones, DONT_CARE).astype(np.uint8)


def _best_status(spec: Spec) -> Status:
    """The verdict on a circuit that is right on every row."""
    whole, listed = checked_outputs(spec)
    if listed and spec.table is not None and rows_left_out(spec, spec.table, partial(prove_zero, timeout=60)):
        return "passed"
    return "proved" if len(whole | listed) == spec.outputs.width else "passed"


def _texts(rows: Bits) -> list[str]:
    return ["".join("01-"[cell] for cell in row) for row in rows.tolist()]
