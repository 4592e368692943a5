"""What a gradebook adds to a verdict: the key's rules, and the share of rows that are right."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import negate
from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.deadline import OutOfTime, check_deadline
from circuitnn.model.ports import Match
from circuitnn.prove.assertions import assertion_literals
from circuitnn.prove.constraints import assumption, constraints, run_vectors, split_off_vectors
from circuitnn.prove.pairing import pair_with_spec
from circuitnn.prove.rules import broken_rules
from circuitnn.prove.verdict import Verdict
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import pack

# Rows are not counted past this many input bits, or this many evaluations of a node.
_MOST_INPUTS = 24
_MOST_EVALUATIONS = 1 << 34
# The lowest so many inputs take all their values in one call of the engine.
_BLOCK_INPUTS = 17


def with_rules(verdict: Verdict, circuit: Circuit, spec: Spec) -> Verdict:
    """Breaking a rule fails a circuit, whatever else is known of it."""
    broken = list(broken_rules(circuit, spec.rules)) if spec.rules else []
    if not broken:
        return verdict
    breach = f"breaks the rule{'s' * (len(broken) > 1)} {' and '.join(text for text, _ in broken)}"
    if verdict.status == "failed":
        return replace(verdict, message=f"{verdict.message}; it also {breach}")
    notes = (*verdict.notes, f"otherwise {verdict}")
    return replace(verdict, status="failed", method="rules", message=breach, place=broken[0][1], notes=notes)


def with_marks(verdict: Verdict, circuit: Circuit, spec: Spec, match: Match) -> Verdict:
    share = 1.0 if verdict else None
    if verdict.counterexample is not None and not circuit.is_clocked:
        with suppress(OutOfTime):
            share = share_right(circuit, spec, match)
    return replace(verdict, share_right=share, gates=len(circuit.gates), depth=circuit.depth)


def share_right(circuit: Circuit, spec: Spec, match: Match) -> float | None:
    """Of the rows on which the spec asks for anything, those with every output right. None if too many."""
    pairing = pair_with_spec(circuit, spec, match)
    logic = Logic(spec.inputs.width)
    # The graph's inputs are in the order of the spec's.
    ours = dict(zip(pairing.inputs, logic.inputs, strict=True))
    inputs = [ours[position] for position in range(len(ours))]
    actual = lower_into(logic, circuit, inputs)
    outputs = [actual[position] for position in pairing.outputs]
    vectors, rest = split_off_vectors(spec)
    if vectors is not None and not rest.has_checks:
        _, *marks = run_vectors(logic, spec, vectors, logic.inputs, outputs)
        rows, wrong = (int(each.sum()) for each in marks)
    elif logic.input_count <= _MOST_INPUTS:
        wanted = constraints(logic, spec, logic.inputs)
        counts = logic.any_of(each.care for each in wanted)
        fails = logic.any_of(logic.and_(care, logic.xor(outputs[at], value)) for at, value, care in wanted)
        if holds := assertion_literals(logic, circuit, spec, pairing, inputs):
            counts = assumption(logic, spec, logic.inputs)
            fails = logic.or_(fails, logic.and_(counts, negate(logic.all_of(holds))))
        if len(logic.nodes) << logic.input_count > _MOST_EVALUATIONS:
            return None
        rows, wrong = _count_ones(logic, [counts, fails])
    else:
        return None
    return (rows - wrong) / rows if rows else None


def _count_ones(logic: Logic, literals: list[int]) -> list[int]:
    """On how many inputs each literal is 1. Fewer than 64 rows are repeated to fill a word."""
    width, engine = logic.input_count, Engine(logic, literals)
    low = min(width, _BLOCK_INPUTS)
    rows = np.arange(max(64, 1 << low), dtype="<u4").view(np.uint8).reshape(-1, 4)
    words = pack(np.ascontiguousarray(np.unpackbits(rows, axis=1, count=width, bitorder="little")))
    totals = np.zeros(len(literals), np.int64)
    for high in range(1 << width - low):
        check_deadline()
        for bit in range(width - low):
            words[low + bit] = (1 << 64) - 1 if high >> bit & 1 else 0
        totals += np.unpackbits(engine.run_packed(words).view(np.uint8), axis=1).sum(axis=1, dtype=np.int64)
    return [int(total) for total in totals]
