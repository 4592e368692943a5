"""What a spec wants of one input, worked out with Python integers and the plain evaluator.

Gates and specs share code on the way to a miter, where a fault would cancel out. This shares none of it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from circuitnn.language.interpreter import interpret
from circuitnn.language.specs import spec_formulas
from circuitnn.model.circuit import Reference, Spec
from circuitnn.model.evaluator import output_bits
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.requirements import reference_pairing, table_pairing


class Expectation(NamedTuple):
    """The check that asks for it, and a bit for some of the spec's output positions."""

    check: str
    bits: dict[int, int]


def expectations(spec: Spec, bits: Sequence[int]) -> Iterator[Expectation]:
    values = spec.inputs.gather(bits)
    if spec.assume and not interpret(spec.assume, spec.inputs, values):
        return
    if spec.expressions:
        wanted = {}
        for target, expression in spec_formulas(spec):
            value = interpret(expression, spec.inputs, values)
            for index, name in enumerate(target.bits or ()):
                wanted[spec.outputs.position[name]] = value >> index & 1
        yield Expectation("the spec", wanted)
    if spec.table is not None:
        yield Expectation("the truth table", _table_bits(spec, spec.table, bits))
    if spec.reference:
        name = Path(spec.reference.circuit.source or "the reference").name
        yield Expectation(name, _reference_bits(spec, spec.reference, bits))


def _table_bits(spec: Spec, table: Table, bits: Sequence[int]) -> dict[int, int]:
    pairing = table_pairing(spec, table)
    inverse = np.array([1 - bits[position] for position in pairing.inputs], np.uint8)
    rows = table.output_bits[(table.input_bits != inverse).all(axis=1)]
    wanted = {}
    for position, cells in zip(pairing.outputs, rows.T.tolist(), strict=True):
        if 1 in cells:
            wanted[position] = 1
        elif DONT_CARE not in cells if table.unlisted == "zero" else 0 in cells:
            wanted[position] = 0
    return wanted


def _reference_bits(spec: Spec, reference: Reference, bits: Sequence[int]) -> dict[int, int]:
    pairing = reference_pairing(spec, reference)
    circuit, theirs = reference.circuit, [bits[position] for position in pairing.inputs]
    values = output_bits(circuit, theirs)
    free = output_bits(circuit.dont_care, theirs) if circuit.dont_care else [0] * len(values)
    cells = zip(pairing.outputs, values, free, strict=True)
    return {position: value for position, value, dont_care in cells if not dont_care}
