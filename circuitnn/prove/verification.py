"""A circuit against a spec: one miter, and the verdict on it."""

import random
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from numbers import Real

from circuitnn.language.checks.lets import spec_that_applies
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import TRUE
from circuitnn.model.circuit import Circuit, Reference, Spec
from circuitnn.model.deadline import Deadline, OutOfTime, stage
from circuitnn.model.errors import CircuitError, Undecided, listing
from circuitnn.model.ports import Match
from circuitnn.model.progress import Progress, silent
from circuitnn.prove.algebra.words import Word
from circuitnn.prove.conclusions import Conclusions
from circuitnn.prove.constraints import (
    Comparison,
    compared_words,
    constraints,
    split_off_vectors,
)
from circuitnn.prove.coverage import proved_inputs, table_gaps
from circuitnn.prove.fragility import under_rounding
from circuitnn.prove.pairing import describe_pairing
from circuitnn.prove.prover import Outcome, prove_zero
from circuitnn.prove.replay import not_replayed, replay
from circuitnn.prove.sequential.machine import has_state
from circuitnn.prove.trials.sequence import check_sequence, with_sequence
from circuitnn.prove.verdict import Verdict

DEFAULT_TIMEOUT = 120.0
# Spot checks run on the plain evaluator, so their number times the graph's nodes stays below this.
_SPOT_CHECK_GATES = 100_000
_MOST_RANDOM_SPOT_CHECKS = 16
# Once a sequence has failed, the other checks get this long to find a shorter counterexample.
_SHORTER_RUN_SECONDS = 5.0


def verify(
    circuit: Circuit,
    spec: Spec,
    *,
    match: Match = "name",
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> Verdict:
    stated = len(spec.assertions)
    spec = spec_that_applies(circuit) or spec if spec is circuit.spec else spec
    if not spec.has_checks:
        raise nothing_to_check(circuit)
    verdict = _verdict(circuit, spec, match, timeout, progress, executor)
    if verdict and len(spec.assertions) < stated:
        message = f"{verdict.message}, but some assertions read gates that this circuit no longer has"
        verdict = replace(verdict, status="passed", message=message)
    verdict = replace(verdict, notes=(*_notes(circuit, spec, match), *verdict.notes))
    return under_rounding(verdict, circuit, spec, match)


def equivalent(
    ours: Circuit, theirs: Circuit, *, timeout: float = DEFAULT_TIMEOUT, progress: Progress = silent
) -> Verdict:
    """Whether two circuits agree on every input, with their flat bits paired in order."""
    spec = Spec(theirs.inputs, theirs.outputs, reference=Reference(replace(theirs, dont_care=None)))
    return _verdict(ours, spec, "position", timeout, progress, None)


def check_timeout(timeout: object) -> None:
    if not isinstance(timeout, Real) or timeout <= 0 or timeout != timeout:
        raise CircuitError("the timeout must be above zero", hint="Give it in seconds, or as inf for none.")


def nothing_to_check(circuit: Circuit) -> CircuitError:
    hint = "Give it a 'truth_table', a 'spec', an 'assert' or a 'reference', or name a file with --against."
    return CircuitError("there is nothing to check the circuit against", circuit.place(), hint)


def out_of_time(error: OutOfTime, method: str = "none") -> Verdict:
    """The verdict on a job whose time ran out in some other stage than the prover's search."""
    return Verdict("undecided", method, f"out of time, while {error.stage or method}")


def _verdict(
    circuit: Circuit, spec: Spec, match: Match, timeout: float, progress: Progress, executor: Executor | None
) -> Verdict:
    try:
        with Deadline(timeout).enforced(), stage("turning the circuit and its checks into logic"):
            if spec.sequence is None and has_state(circuit, spec):
                from circuitnn.prove.sequential.verification import verify_over_time

                return verify_over_time(circuit, spec, match, progress)
            if spec.sequence is None:
                return _Verification(circuit, spec, match, progress, executor).verdict()
            run, rest = check_sequence(circuit, spec, spec.sequence, match), replace(spec, sequence=None)
            if not rest.has_checks:
                return run
            seconds = timeout if run else _SHORTER_RUN_SECONDS
            return with_sequence(
                _verdict(circuit, rest, match, seconds, progress, executor), run, spec.sequence
            )
    except OutOfTime as error:
        return out_of_time(error)
    except Undecided as error:
        return Verdict("undecided", "none", error.cause, notes=(error.hint,))


class _Verification:
    def __init__(
        self, circuit: Circuit, spec: Spec, match: Match, progress: Progress, executor: Executor | None
    ) -> None:
        self._circuit, self._spec = circuit, spec
        self._progress, self._executor = progress, executor
        self._comparison = Comparison(circuit, spec, match)
        self._pairing = self._comparison.pairing
        self._conclusions = Conclusions(circuit, spec, self._pairing)

    def verdict(self) -> Verdict:
        comparison, logic, any_row_counts = self._comparison, self._comparison.logic, False
        vectors, rest = split_off_vectors(self._spec)
        if vectors is not None:
            rows, counts, mistakes = comparison.run_vectors(vectors)
            if mistakes.any():
                return self._refutation(rows[mistakes.argmax()].tolist(), "table rows")
            any_row_counts = bool(counts.any())

        wanted = constraints(logic, rest, comparison.inputs)
        cares, wrong = comparison.checks(wanted)
        words = compared_words(rest, wanted, comparison.outputs)
        outcome = self._prove_zero(logic, wrong, words) if wrong else Outcome(frozenset(), None, "table rows")
        if outcome.counterexample is not None:
            return self._refutation(outcome.counterexample, outcome.method)
        if len(outcome.proved) < len(wrong):
            open_positions = {
                each.position for index, each in enumerate(wanted) if index not in outcome.proved
            }
            open_assertions = [
                at for at in range(len(wrong) - len(wanted)) if len(wanted) + at not in outcome.proved
            ]
            return self._conclusions.undecided(open_positions, open_assertions, outcome.method)

        if not any_row_counts and TRUE not in cares:
            none_counts = self._prove_zero(logic, [logic.any_of(cares)])
            if none_counts.proved:
                raise self._conclusions.vacuous()
            if none_counts.counterexample is None:
                return Verdict(
                    "undecided", none_counts.method, "out of time, before any input was found that counts"
                )
        for bits in self._spot_checks():
            failure = replay(self._circuit, self._spec, self._pairing, bits, "spot check")
            if failure is not None:
                return failure
        gaps = table_gaps(self._spec, self._prove_zero)
        return self._conclusions.success(outcome.method, proved_inputs(self._spec), gaps)

    def _prove_zero(self, logic: Logic, outputs: Sequence[int], words: Sequence[Word] = ()) -> Outcome:
        return prove_zero(logic, outputs, words=words, progress=self._progress, executor=self._executor)

    def _refutation(self, bits: Sequence[int], method: str) -> Verdict:
        failure = replay(self._circuit, self._spec, self._pairing, bits, method)
        return not_replayed(method) if failure is None else failure

    def _spot_checks(self) -> Iterator[list[int]]:
        width, rng = self._circuit.inputs.width, random.Random(0)
        yield from ([0] * width, [1] * width)
        affordable = _SPOT_CHECK_GATES // len(self._comparison.logic.nodes)
        for _ in range(max(1, min(width - 1, affordable, _MOST_RANDOM_SPOT_CHECKS))):
            yield rng.choices((0, 1), k=width)


def _notes(circuit: Circuit, spec: Spec, match: Match) -> Iterator[str]:
    ours, theirs = (circuit.inputs, circuit.outputs), (spec.inputs, spec.outputs)
    yield from circuit.notes
    yield from spec.reference.circuit.notes if spec.reference else ()
    if match == "position":
        yield describe_pairing(ours, theirs)
    if spec.reference and spec.reference.match == "position":
        yield describe_pairing(theirs, (spec.reference.circuit.inputs, spec.reference.circuit.outputs))
    for table in (spec.table, spec.sequence, spec.reference.table if spec.reference else None):
        if table is not None and table.ignored_columns:
            yield f"these columns of the table match no port: {listing(table.ignored_columns)}"
