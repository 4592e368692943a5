"""What the page checks a circuit against: rows that it can run, and a spec that its YAML can carry."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from circuitnn.language.checks.lets import spec_that_applies
from circuitnn.learn.targets import Targets
from circuitnn.learn.taught import taught_spec
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.ports import Bits, Ports, describe_values
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.conclusions import Conclusions
from circuitnn.prove.coverage import checked_outputs, table_gaps
from circuitnn.prove.pairing import pair
from circuitnn.prove.prover import prove_zero
from circuitnn.prove.verdict import Status, Verdict
from circuitnn.prove.verification import verify
from circuitnn.render.page.monitor import monitor_data
from circuitnn.render.page.sample import sample_rows
from circuitnn.simulate.simulator import Simulator

# A browser can evaluate every row of this many bits while a slider is dragged.
_MOST_EXHAUSTIVE_BITS = 12
# How long the prover looks for a wrong row, which a sample would miss.
SEARCH_SECONDS = 5


class PageCheck(NamedTuple):
    """`spec` names no other file. It is None if there are no checks, or if they cannot do without one."""

    spec: Spec | None
    data: dict[str, Any]


def page_check(circuit: Circuit) -> PageCheck:
    """The circuit's own checks. What was taught stands in for them, or fills their gaps if it is not met."""
    stated = spec_that_applies(circuit)
    own = stated if stated and stated.gives_outputs else None
    asserted = stated if stated and stated.assertions else None
    taught = taught_spec(circuit)
    if own and taught and verify(circuit, taught, timeout=SEARCH_SECONDS).status != "failed":
        taught = None
    specs = [spec for spec in (own, taught) if spec]
    sampled = circuit.inputs.width > _MOST_EXHAUSTIVE_BITS
    checks = [spec for spec in (own or asserted, taught) if spec]
    verdicts = [verify(circuit, spec, timeout=SEARCH_SECONDS) for spec in checks if sampled]
    rows = (
        sample_rows(circuit, checks, verdicts, SEARCH_SECONDS) if sampled else circuit.inputs.counting_rows()
    )
    needs = np.full((len(rows), circuit.outputs.width), DONT_CARE, np.uint8)
    for each in specs:
        needs = np.where(needs == DONT_CARE, _needs(each, rows), needs)
    gives_rows = (needs != DONT_CARE).any()
    spec = (
        _self_contained(circuit, own, taught, rows, needs) if gives_rows else if_self_contained(circuit.spec)
    )
    monitor, best = None, None
    if asserted:
        monitor = monitor_data(circuit, replace(asserted, table=None, expressions={}, reference=None))
        best = best_status(circuit, asserted) if monitor and not sampled else "undecided"
    elif spec and gives_rows:
        best = _best_sampled_status(specs, len(rows)) if sampled else best_status(circuit, spec)
    sources = (own, "the spec"), (asserted, "the assertions"), (taught, "what was taught")
    data = {
        "rows": bit_texts(rows),
        "needs": bit_texts(needs),
        "sampled": sampled,
        "best": best,
        "against": " and ".join(words for each, words in sources if each),
        "monitor": monitor,
        "proof": proof_data(verdicts[0]) if verdicts and all(verdicts) else None,
    }
    # A table cannot stand for assertions, and without them `verify` could pass what the page fails.
    return PageCheck(None if asserted and asserted.uses else spec, data)


def with_rows_of(whole: Circuit, part: Circuit) -> Circuit:
    """A whole cone of some outputs, with every input and the rows that those outputs must match."""
    is_cone = set(part.inputs.names) <= set(whole.inputs.names)
    columns = [whole.outputs.position[name] for name in part.outputs.names if name in whole.outputs.position]
    if not is_cone or len(columns) < part.outputs.width or whole.inputs.width > _MOST_EXHAUSTIVE_BITS:
        return part
    check = page_check(whole).data
    needs = np.array([["01-".index(row[at]) for at in columns] for row in check["needs"]], np.uint8)
    given = (needs != DONT_CARE).any(axis=1)
    if not given.any():
        return part
    # Rows that the whole leaves open stay out, since as don't-cares they would count as proved.
    kept = slice(None) if check["best"] == "proved" and not check["monitor"] else given
    table = Table(whole.inputs, part.outputs, whole.inputs.counting_rows()[kept], needs[kept])
    return replace(part, inputs=whole.inputs, spec=Spec.of_table(table))


def best_status(circuit: Circuit, spec: Spec) -> Status:
    """What `verify` says of a circuit in which it finds nothing wrong."""
    applied = spec_that_applies(circuit)
    if circuit.spec and applied and len(applied.assertions) < len(circuit.spec.assertions):
        return "passed"
    pairing = pair((circuit.inputs, circuit.outputs), (spec.inputs, spec.outputs), "name", circuit.place())
    return Conclusions(circuit, spec, pairing).success("", "", _gaps(spec)).status


def proof_data(verdict: Verdict) -> dict[str, Any]:
    """The prover's verdict, which holds only until a weight is changed."""
    return {"status": verdict.status, "message": verdict.message}


def bit_texts(rows: Bits) -> list[str]:
    return ["".join("01-"[cell] for cell in row) for row in rows.tolist()]


def if_self_contained(spec: Spec | None) -> Spec | None:
    return None if spec and (spec.reference or spec.uses) else spec


def _self_contained(circuit: Circuit, own: Spec | None, taught: Spec | None, rows: Bits, needs: Bits) -> Spec:
    """One spec that names no other file. What cannot be written out becomes a table of the page's rows."""
    specs = [spec for spec in (own, taught) if spec]
    spec = specs[0]
    if circuit.spec and not own:
        spec = replace(spec, assertions=circuit.spec.assertions)
    if spec.uses:
        return Spec(spec.inputs, spec.outputs, _table(circuit, specs, rows, needs))
    is_cover = spec.table is not None and spec.table.unlisted == "zero"
    if taught or spec.reference or (is_cover and circuit.inputs.width > _MOST_EXHAUSTIVE_BITS):
        return replace(spec, reference=None, table=_table(circuit, specs, rows, needs))
    return spec


def _table(circuit: Circuit, specs: Sequence[Spec], rows: Bits, needs: Bits) -> Table:
    """Outputs and rows that the specs leave out stay out, since as don't-cares they would count as proved."""
    whole, listed = (set[int]().union(*each) for each in zip(*map(checked_outputs, specs), strict=True))
    columns, given = sorted(whole | listed), needs != DONT_CARE
    reference = specs[0].reference
    by_rows = columns if reference and reference.table is not None else sorted(listed - whole)
    if by_rows and _gaps(specs[0]):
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


def _best_sampled_status(specs: Sequence[Spec], rows: int) -> Status:
    """A circuit can pass on a sample only if that holds all that the specs ask."""

    def is_listed(spec: Spec) -> bool:
        table = spec.table
        if spec.expressions or spec.reference or table is None or table.unlisted == "zero":
            return False
        return len(table) <= rows and DONT_CARE not in table.input_bits

    return "passed" if all(map(is_listed, specs)) else "undecided"


def _gaps(spec: Spec) -> Sequence[str]:
    return table_gaps(spec, partial(prove_zero, timeout=SEARCH_SECONDS))
