"""What the page checks a circuit against: rows that it can run, and a spec that its YAML can carry."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from circuitnn.language.specs import looks_back
from circuitnn.learn.targets import Targets
from circuitnn.learn.taught import taught_spec
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.ports import Bits, Ports, describe_values
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.constraints import table_pairing
from circuitnn.prove.coverage import checked_outputs, table_gaps
from circuitnn.prove.prover import prove_zero
from circuitnn.prove.verdict import Status
from circuitnn.prove.verification import verify
from circuitnn.simulate.simulator import Simulator

# A browser can evaluate every row of this many bits while a slider is dragged.
_MOST_EXHAUSTIVE_BITS = 12
_SAMPLED_ROWS = 1024
# How long the prover looks for a wrong row, which a sample would miss.
_SEARCH_SECONDS = 5


class PageCheck(NamedTuple):
    """`spec` names no other file. It is None if there is nothing to check against."""

    spec: Spec | None
    data: dict[str, Any]


def page_check(circuit: Circuit) -> PageCheck:
    """The circuit's own checks. What was taught stands in for them, or fills their gaps if it is not met."""
    own = (
        circuit.spec if circuit.spec and circuit.spec.gives_outputs and not looks_back(circuit.spec) else None
    )
    taught = taught_spec(circuit)
    if own and taught and verify(circuit, taught, timeout=_SEARCH_SECONDS).status != "failed":
        taught = None
    specs = [spec for spec in (own, taught) if spec]
    sampled = circuit.inputs.width > _MOST_EXHAUSTIVE_BITS
    rows = _sample(circuit, specs) if sampled else circuit.inputs.counting_rows()
    needs = np.full((len(rows), circuit.outputs.width), DONT_CARE, np.uint8)
    for each in specs:
        needs = np.where(needs == DONT_CARE, _needs(each, rows), needs)
    spec, best = circuit.spec, None
    if (needs != DONT_CARE).any():
        spec = specs[0]
        if circuit.spec and not own:
            spec = replace(spec, assertions=circuit.spec.assertions)
        is_sampled_cover = sampled and spec.table is not None and spec.table.unlisted == "zero"
        if spec.uses:
            spec = Spec(spec.inputs, spec.outputs, _table(circuit, specs, rows, needs))
        elif taught or spec.reference or is_sampled_cover:
            spec = replace(spec, reference=None, table=_table(circuit, specs, rows, needs))
        best = _best_sampled_status(spec, len(rows)) if sampled else _best_status(spec)
    elif spec and (spec.reference or spec.uses):
        spec = None
    against = " and ".join(words for each, words in ((own, "the spec"), (taught, "what was taught")) if each)
    data = {"rows": _texts(rows), "needs": _texts(needs), "sampled": sampled}
    data["hasAssertions"] = bool(circuit.spec and circuit.spec.assertions)
    return PageCheck(spec, {**data, "best": best, "against": against})


def _sample(circuit: Circuit, specs: Sequence[Spec]) -> Bits:
    """Rows of the table, a counterexample to each spec that has one, and random rows, in counting order."""
    rows = np.random.default_rng(0).integers(0, 2, (_SAMPLED_ROWS, circuit.inputs.width), np.uint8)
    rows[-2], rows[-1] = 0, 1
    for spec in specs:
        if spec.table is not None:
            listed = spec.table.input_bits[:_SAMPLED_ROWS]
            cells = (slice(len(listed)), list(table_pairing(spec, spec.table).inputs))
            rows[cells] = np.where(listed == DONT_CARE, rows[cells], listed)
        if wrong := verify(circuit, spec, timeout=_SEARCH_SECONDS).counterexample:
            rows = np.concatenate([rows, np.array([circuit.inputs.flatten(wrong)], np.uint8)])
    significance = [position for port in circuit.inputs for position in reversed(port.positions)]
    return rows[np.unique(rows[:, significance], axis=0, return_index=True)[1]]


def _table(circuit: Circuit, specs: Sequence[Spec], rows: Bits, needs: Bits) -> Table:
    """Outputs and rows that the specs leave out stay out, since as don't-cares they would count as proved."""
    whole, listed = (set[int]().union(*each) for each in zip(*map(checked_outputs, specs), strict=True))
    columns, given = sorted(whole | listed), needs != DONT_CARE
    reference = specs[0].reference
    by_rows = columns if reference and reference.table is not None else sorted(listed - whole)
    if by_rows and _has_gaps(specs[0]):
        wrong = (given & (Simulator(circuit).run(rows) != needs)).any(axis=1)
        kept = wrong | given[:, by_rows].any(axis=1)
        rows, needs = rows[kept], needs[kept]
    return Table(circuit.inputs, Ports(circuit.outputs.names[at] for at in columns), rows, needs[:, columns])


def _needs(spec: Spec, rows: Bits) -> Bits:
    needs, contradictions = Targets.of(spec, spec.outputs.names).evaluate(rows)
    for row, position in np.argwhere(contradictions)[:1]:
        where = describe_values(spec.inputs.gather(rows[row]))
        raise CircuitError(
            f"the checks contradict each other on '{spec.outputs.names[position]}' at {where}",
            Place(spec.source),
            "Correct one of them, or draw a still picture.",
        )
    return needs


def _best_status(spec: Spec) -> Status:
    """The verdict on a circuit that is right on every row."""
    whole, listed = checked_outputs(spec)
    if _has_gaps(spec):
        return "passed"
    return "proved" if len(whole | listed) == spec.outputs.width else "passed"


def _best_sampled_status(spec: Spec, rows: int) -> Status:
    """A circuit can pass on a sample only if that holds all that the spec asks."""
    table = spec.table
    if spec.expressions or table is None or len(table) > rows or DONT_CARE in table.input_bits:
        return "undecided"
    return "passed"


def _has_gaps(spec: Spec) -> bool:
    return bool(table_gaps(spec, partial(prove_zero, timeout=_SEARCH_SECONDS)))


def _texts(rows: Bits) -> list[str]:
    return ["".join("01-"[cell] for cell in row) for row in rows.tolist()]
