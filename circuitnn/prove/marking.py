"""What a gradebook adds to a verdict: the key's rules, and the share of rows that are right."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from circuitnn.logic.graph import Logic
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.deadline import OutOfTime, check_deadline
from circuitnn.model.ports import Match
from circuitnn.prove.constraints import Comparison, constraints, split_off_vectors
from circuitnn.prove.rules import broken_rules
from circuitnn.prove.verdict import Verdict
from circuitnn.simulate.counting import counting_inputs
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import as_words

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
    comparison = Comparison(circuit, spec, match)
    logic, (vectors, rest) = comparison.logic, split_off_vectors(spec)
    if vectors is not None and not rest.has_checks:
        rows, wrong = (int(each.sum()) for each in comparison.run_vectors(vectors)[1:])
    elif logic.input_count <= _MOST_INPUTS:
        marks = [*map(logic.any_of, comparison.checks(constraints(logic, spec, comparison.inputs)))]
        if len(logic.nodes) << logic.input_count > _MOST_EVALUATIONS:
            return None
        rows, wrong = _count_ones(logic, marks)
    else:
        return None
    return (rows - wrong) / rows if rows else None


def _count_ones(logic: Logic, literals: list[int]) -> list[int]:
    """On how many inputs each literal is 1. Fewer than 64 rows are repeated to fill a word."""
    width, engine = logic.input_count, Engine(logic, literals)
    count, totals = max(64, 1 << min(width, _BLOCK_INPUTS)), np.zeros(len(literals), np.int64)
    for base in range(0, 1 << width, count):
        check_deadline()
        words = as_words(counting_inputs(width, base, count), count // 64)
        totals += np.bitwise_count(engine.run_packed(words)).sum(axis=1, dtype=np.int64)
    return [int(total) for total in totals]
