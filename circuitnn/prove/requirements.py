"""Every kind of check, as logic."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from circuitnn.language.specs import assumption_circuit, spec_circuit
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE
from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Reference, Spec
from circuitnn.model.ports import Bits
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.pairing import Pairing, pair


class Demand(NamedTuple):
    """Wherever the literal `care` is 1, this output bit of the spec must equal the literal `value`."""

    position: int
    value: int
    care: int


def demands(logic: Logic, spec: Spec, inputs: Sequence[int]) -> list[Demand]:
    """`inputs` are literals in the order of the spec's inputs."""
    found: list[Demand] = []
    if spec.expressions:
        circuit = spec_circuit(spec)
        values = zip(circuit.outputs.names, lower_into(logic, circuit, inputs), strict=True)
        found += [Demand(spec.outputs.position[name], value, TRUE) for name, value in values]
    if spec.table is not None:
        found += _table_demands(logic, spec, spec.table, inputs)
    if spec.reference:
        found += _reference_demands(logic, spec, spec.reference, inputs)
    assumed = assumption(logic, spec, inputs)
    return [Demand(position, value, logic.and_(care, assumed)) for position, value, care in found]


def required(logic: Logic, spec: Spec, inputs: Sequence[int]) -> list[tuple[int, int]]:
    """For each output bit of the spec: where it must be 1, and where it must be 0."""
    musts = [(FALSE, FALSE)] * spec.outputs.width
    for position, value, care in demands(logic, spec, inputs):
        one, zero = musts[position]
        musts[position] = (
            logic.or_(one, logic.and_(care, value)),
            logic.or_(zero, logic.and_(care, value ^ 1)),
        )
    return musts


def assumption(logic: Logic, spec: Spec, inputs: Sequence[int]) -> int:
    return lower_into(logic, assumption_circuit(spec, spec.assume), inputs)[0] if spec.assume else TRUE


def row_literals(logic: Logic, rows: Bits, inputs: Sequence[int]) -> list[int]:
    """For each row of input cells, the literal that is 1 on the inputs that it covers."""
    return [
        logic.all_of(
            literal ^ cell ^ 1 for literal, cell in zip(inputs, row, strict=True) if cell != DONT_CARE
        )
        for row in rows.tolist()
    ]


def table_pairing(spec: Spec, table: Table) -> Pairing:
    return pair((spec.inputs, spec.outputs), (table.inputs, table.outputs), "name", table.place())


def reference_pairing(spec: Spec, reference: Reference) -> Pairing:
    theirs = reference.circuit.inputs, reference.circuit.outputs
    return pair((spec.inputs, spec.outputs), theirs, reference.match, reference.place)


def _table_demands(logic: Logic, spec: Spec, table: Table, inputs: Sequence[int]) -> Iterator[Demand]:
    pairing = table_pairing(spec, table)
    rows = np.array(
        row_literals(logic, table.input_bits, [inputs[each] for each in pairing.inputs]), np.int64
    )
    for position, column in zip(pairing.outputs, table.output_bits.T, strict=True):
        ones = logic.any_of(rows[column == 1].tolist())
        if table.unlisted == "zero":
            zeros = logic.any_of(rows[column == DONT_CARE].tolist()) ^ 1
        else:
            zeros = logic.any_of(rows[column == 0].tolist())
        yield Demand(position, ones, logic.or_(ones, zeros))


def _reference_demands(logic: Logic, spec: Spec, reference: Reference, inputs: Sequence[int]) -> list[Demand]:
    pairing = reference_pairing(spec, reference)
    circuit, theirs = reference.circuit, [inputs[position] for position in pairing.inputs]
    values = lower_into(logic, circuit, theirs)
    free = lower_into(logic, circuit.dont_care, theirs) if circuit.dont_care else [FALSE] * len(values)
    return [
        Demand(position, value, dont_care ^ 1)
        for position, value, dont_care in zip(pairing.outputs, values, free, strict=True)
    ]
