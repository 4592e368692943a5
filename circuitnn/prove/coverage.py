"""What a spec leaves out, which is the difference between passed and proved."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from circuitnn.language.specs import spec_circuit
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import negate
from circuitnn.model.circuit import Spec
from circuitnn.model.deadline import OutOfTime
from circuitnn.model.errors import counted, listing
from circuitnn.model.ports import Bits, describe_values
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove import prover
from circuitnn.prove.constraints import assumption, reference_pairing, row_literals, table_pairing
from circuitnn.prove.prover import Outcome

_ROWS_NAMED = 4
# Past this time, a table with don't-cares among its inputs counts as leaving rows out.
_COVER_SECONDS = 30

type _Prover = Callable[[Logic, Sequence[int]], Outcome]


def checked_outputs(spec: Spec) -> tuple[set[int], set[int]]:
    """The output positions that are given for every input, and those given only by a table's rows."""
    whole = {spec.outputs.position[name] for name in spec_circuit(spec).outputs.names}
    if spec.reference:
        whole.update(reference_pairing(spec, spec.reference).outputs)
    if spec.table is None:
        return whole, set()
    listed = set(table_pairing(spec, spec.table).outputs)
    return (whole | listed, set()) if spec.table.unlisted == "zero" else (whole, listed - whole)


def table_gaps(spec: Spec, prove_zero: _Prover) -> list[str]:
    """What the spec's table, and a reference that is a table, leave out. Each is in words."""
    gaps = []
    own = spec.table
    for table in (own, spec.reference.table if spec.reference else None):
        if table is None:
            continue
        needs_rows = bool(checked_outputs(spec)[1]) if table is own else table.unlisted == "unknown"
        if needs_rows and (rows := rows_left_out(spec, table, prove_zero)):
            gaps.append(rows)
        if table.unchecked_columns:
            gaps.append(f"the circuit has no port for the table's {listing(table.unchecked_columns)}")
    return gaps


def missing_rows(table: Table) -> str:
    """The inputs for which a table says nothing, not even that they are don't-cares, in words."""
    if table.unlisted == "zero":
        return ""
    spec = Spec(table.inputs, table.outputs, table)
    return rows_left_out(spec, table, partial(prover.prove_zero, timeout=_COVER_SECONDS))


def rows_left_out(spec: Spec, table: Table, prove_zero: _Prover) -> str:
    """Which inputs no row covers, in words. Empty if there are none."""
    try:
        return _rows_left_out(spec, table, prove_zero)
    except OutOfTime:
        return "there was no time to show that the table covers every input"


def _rows_left_out(spec: Spec, table: Table, prove_zero: _Prover) -> str:
    is_cube = (table.input_bits == DONT_CARE).any(axis=1)
    listed = set(_row_keys(table.input_bits[~is_cube]))
    missing = (1 << table.inputs.width) - len(listed)
    if not missing:
        return ""
    if not spec.assume and not is_cube.any():
        rows = table.inputs.counting_rows(0, len(listed) + min(missing, _ROWS_NAMED))
        absent = [row for row, key in zip(rows, _row_keys(rows), strict=True) if key not in listed]
        named = "; ".join(describe_values(table.inputs.gather(row)) for row in absent[:_ROWS_NAMED])
        amount = counted(missing, "row") if missing < 10**15 else "most rows"
        return f"the table leaves out {amount}{':' if missing <= _ROWS_NAMED else ', such as'} {named}"

    logic = Logic(spec.inputs.width)
    positions = table_pairing(spec, table).inputs
    uncovered = assumption(logic, spec, logic.inputs)
    # A list of test vectors is long and covers next to nothing, so it only becomes logic if it matters.
    for rows in (table.input_bits[is_cube], table.input_bits[~is_cube]):
        covered = logic.any_of(row_literals(logic, rows, [logic.inputs[each] for each in positions]))
        uncovered = logic.and_(uncovered, negate(covered))
        outcome = prove_zero(logic, [uncovered])
        if outcome.proved:
            return ""
        if outcome.counterexample is None:
            break
        if bytes(outcome.counterexample[each] for each in positions) not in listed:
            example = describe_values(spec.inputs.gather(outcome.counterexample))
            return f"the table leaves out rows, such as {example}"
    raise OutOfTime


def _row_keys(rows: Bits) -> list[bytes]:
    if not rows.shape[1]:
        return [b""] * len(rows)
    keys: list[bytes] = np.ascontiguousarray(rows).view(f"V{rows.shape[1]}").ravel().tolist()
    return keys


def proved_inputs(spec: Spec) -> str:
    """The inputs that a proof against this spec covers, in words."""
    width = spec.inputs.width
    inputs = f"all {counted(1 << width, 'input')}" if width <= 32 else f"all 2^{width} inputs"
    inputs = f"every input where {spec.assume.text}" if spec.assume else inputs
    return f"{inputs}, don't-cares aside" if spec.marks_dont_cares else inputs
