"""Turns the checks of a spec (expressions, a table, a reference) into logic that constrains its outputs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.language.specs import assertion_circuit, assumption_circuit, spec_circuit
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE, negate
from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit, Reference, Spec
from circuitnn.model.deadline import in_time, stage
from circuitnn.model.ports import Bits, Match
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.algebra.words import ComparedBit, Word
from circuitnn.prove.assertions import asserted_literals, probes_for
from circuitnn.prove.pairing import Pairing, pair, pair_with_spec
from circuitnn.simulate.engine import Engine

type _Lowering = Callable[[Logic, Circuit, Sequence[int]], list[int]]


class Constraint(NamedTuple):
    """Wherever the literal `care` is 1, this output bit of the spec must equal the literal `value`."""

    position: int
    value: int
    care: int


def constraints(
    logic: Logic, spec: Spec, inputs: Sequence[int], lower: _Lowering = lower_into
) -> list[Constraint]:
    """`inputs` are literals in the order of the spec's inputs. Checks with state need their own `lower`."""
    found: list[Constraint] = []
    if spec.expressions:
        circuit = spec_circuit(spec)
        values = zip(circuit.outputs.names, lower(logic, circuit, inputs), strict=True)
        found += [Constraint(spec.outputs.position[name], value, TRUE) for name, value in values]
    if spec.table is not None:
        found += _table_constraints(logic, spec, spec.table, inputs)
    if spec.reference:
        found += _reference_constraints(logic, spec, spec.reference, inputs, lower)
    assumed = assumption(logic, spec, inputs)
    return [Constraint(position, value, logic.and_(care, assumed)) for position, value, care in found]


def violations(logic: Logic, wanted: Sequence[Constraint], outputs: Sequence[int]) -> list[int]:
    """Where each constraint is broken. `outputs` are literals in the order of the spec's outputs."""
    return [logic.and_(care, logic.xor(outputs[position], value)) for position, value, care in wanted]


def compared_words(spec: Spec, wanted: Sequence[Constraint], outputs: Sequence[int]) -> list[Word]:
    """For each output port, the first constraint on each of its bits, beside the circuit's literal there."""
    bits: dict[int, ComparedBit] = {}
    for index, (position, value, _) in enumerate(wanted):
        bits.setdefault(position, ComparedBit(index, outputs[position], value))
    return [[bits[position] for position in port.positions if position in bits] for port in spec.outputs]


def required(logic: Logic, spec: Spec, inputs: Sequence[int]) -> list[tuple[int, int]]:
    """For each output bit of the spec: where it must be 1, and where it must be 0."""
    musts = [(FALSE, FALSE)] * spec.outputs.width
    for position, value, care in constraints(logic, spec, inputs):
        one, zero = musts[position]
        musts[position] = (
            logic.or_(one, logic.and_(care, value)),
            logic.or_(zero, logic.and_(care, negate(value))),
        )
    return musts


def split_off_vectors(spec: Spec) -> tuple[Table | None, Spec]:
    """Rows that give every input are simulated, which is far cheaper than making logic of them."""
    table = spec.table
    if table is None or table.unlisted == "zero":
        return None, spec
    is_cube = (table.input_bits == DONT_CARE).any(axis=1)
    if not is_cube.any():
        return table, replace(spec, table=None)
    vectors, cubes = (
        replace(table, input_bits=table.input_bits[rows], output_bits=table.output_bits[rows], lines=None)
        for rows in (~is_cube, is_cube)
    )
    return vectors, replace(spec, table=cubes)


class Comparison:
    """A circuit without state as a graph, to which its checks are added."""

    def __init__(self, circuit: Circuit, spec: Spec, match: Match) -> None:
        self._circuit, self._spec = circuit, spec
        self.pairing = pair_with_spec(circuit, spec, match)
        self.logic = logic = Logic(circuit.inputs.width)
        actual = lower_into(logic, circuit, logic.inputs)
        # The circuit's literals, in the order of the spec's ports.
        self.inputs = [logic.inputs[position] for position in self.pairing.inputs]
        self.outputs = [actual[position] for position in self.pairing.outputs]

    def checks(self, wanted: Sequence[Constraint]) -> tuple[list[int], list[int]]:
        """For each constraint and then each assertion: where it counts, and where it is broken."""
        logic, spec = self.logic, self._spec
        cares, wrong = [each.care for each in wanted], violations(logic, wanted, self.outputs)
        if spec.assertions:
            gates = assertion_circuit(spec, probes_for(self._circuit, spec).ports)
            read = asserted_literals(logic, self._circuit, spec, self.pairing, logic.inputs)
            holds = lower_into(logic, gates, read)
            cares += [assumption(logic, spec, self.inputs)] * len(holds)
            wrong += [logic.and_(cares[-1], negate(literal)) for literal in holds]
        return cares, wrong

    @stage("running the table's rows")
    def run_vectors(self, vectors: Table) -> tuple[Bits, NDArray[np.bool_], NDArray[np.bool_]]:
        """For each row: the circuit's input bits, whether it checks anything, and whether it is wrong."""
        columns = table_pairing(self._spec, vectors)
        bits = np.empty_like(vectors.input_bits)
        bits[:, [self.pairing.inputs[at] for at in columns.inputs]] = vectors.input_bits
        assumed = assumption(self.logic, self._spec, self.inputs)
        results = Engine(self.logic, [assumed, *(self.outputs[at] for at in columns.outputs)]).run(bits)
        cares = (vectors.output_bits != DONT_CARE) & (results[:, :1] == 1)
        mistakes = cares & (vectors.output_bits != results[:, 1:])
        return bits, np.asarray(cares.any(axis=1)), np.asarray(mistakes.any(axis=1))


def assumption(logic: Logic, spec: Spec, inputs: Sequence[int]) -> int:
    return lower_into(logic, assumption_circuit(spec, spec.assume), inputs)[0] if spec.assume else TRUE


def row_literals(logic: Logic, rows: Bits, inputs: Sequence[int]) -> list[int]:
    """For each row of input cells, the literal that is 1 on the inputs that it covers."""
    by_cell = [(negate(literal), literal) for literal in inputs]
    return [
        logic.all_of(literals[cell] for literals, cell in zip(by_cell, row, strict=True) if cell != DONT_CARE)
        for row in map(np.ndarray.tolist, in_time(rows, len(inputs)))
    ]


def table_pairing(spec: Spec, table: Table) -> Pairing:
    return pair((spec.inputs, spec.outputs), (table.inputs, table.outputs), "name", table.place())


def reference_pairing(spec: Spec, reference: Reference) -> Pairing:
    theirs = reference.circuit.inputs, reference.circuit.outputs
    return pair((spec.inputs, spec.outputs), theirs, reference.match, reference.place)


def _table_constraints(logic: Logic, spec: Spec, table: Table, inputs: Sequence[int]) -> Iterator[Constraint]:
    pairing = table_pairing(spec, table)
    rows = np.array(
        row_literals(logic, table.input_bits, [inputs[each] for each in pairing.inputs]), np.int64
    )
    for position, column in zip(pairing.outputs, table.output_bits.T, strict=True):
        ones = logic.any_of(rows[column == 1].tolist())
        if table.unlisted == "zero":
            zeros = negate(logic.any_of(rows[column == DONT_CARE].tolist()))
        else:
            zeros = logic.any_of(rows[column == 0].tolist())
        yield Constraint(position, ones, logic.or_(ones, zeros))


def _reference_constraints(
    logic: Logic, spec: Spec, reference: Reference, inputs: Sequence[int], lower: _Lowering
) -> list[Constraint]:
    pairing = reference_pairing(spec, reference)
    circuit, theirs = reference.circuit, [inputs[position] for position in pairing.inputs]
    values = lower(logic, circuit, theirs)
    free = lower(logic, circuit.dont_care, theirs) if circuit.dont_care else [FALSE] * len(values)
    return [
        Constraint(position, value, negate(dont_care))
        for position, value, dont_care in zip(pairing.outputs, values, free, strict=True)
    ]
