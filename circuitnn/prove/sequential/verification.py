"""A circuit against a spec, where either has state: the verdict on every input sequence."""

import random
from dataclasses import replace

from circuitnn.language.specs import assumption_circuit
from circuitnn.logic.literals import TRUE
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.deadline import in_time, stage
from circuitnn.model.errors import CircuitError, counted
from circuitnn.model.ports import Match
from circuitnn.model.progress import Progress
from circuitnn.prove.conclusions import Conclusions
from circuitnn.prove.coverage import table_gaps
from circuitnn.prove.pairing import pair_with_spec
from circuitnn.prove.prover import prove_zero
from circuitnn.prove.replay import Replay
from circuitnn.prove.sequential.machine import Product
from circuitnn.prove.sequential.prover import Run, SequenceOutcome, prove_never
from circuitnn.prove.sequential.search import faulty
from circuitnn.prove.sequential.starts import describe_free_starts, describe_start, free_starts, start_with
from circuitnn.prove.verdict import Verdict

# The spot check runs on the plain evaluator, so its cycles times the graph's nodes stay below this.
_SPOT_CHECK_GATES = 100_000
_MOST_SPOT_CHECK_CYCLES = 32


def verify_over_time(circuit: Circuit, spec: Spec, match: Match, progress: Progress) -> Verdict:
    for name, part in spec.uses.items():
        if None in part.circuit.initial:
            cause = f"'{name}' has state that starts at any value, so a check cannot call it"
            raise CircuitError(cause, part.place, "Give each of its registers a start value.")
    return _Verification(circuit, spec, match, progress).verdict()


class _Verification:
    def __init__(self, circuit: Circuit, spec: Spec, match: Match, progress: Progress) -> None:
        self._circuit, self._spec, self._progress = circuit, spec, progress
        self._pairing = pair_with_spec(circuit, spec, match)
        self._product = Product(circuit, spec, self._pairing)

    def verdict(self) -> Verdict:
        product, spec = self._product, self._spec
        conclusions = Conclusions(self._circuit, spec, self._pairing)
        outcome = prove_never(product.machine, product.bad, progress=self._progress)
        if outcome.failure:
            return self._refutation(outcome.failure, outcome)
        if not outcome.proved:
            message = f"out of time, with no counterexample found; {_describe_bound(outcome)}"
            return Verdict("undecided", outcome.method, message, bound=outcome.safe_cycles)
        if (product.checked, product.machine.assumed) != (TRUE, TRUE):
            counts = prove_never(product.machine, [product.checked], shortest=False, progress=self._progress)
            if counts.proved:
                raise conclusions.vacuous()
            if counts.failure is None:
                return Verdict(
                    "undecided", counts.method, "out of time, before any run was found that counts"
                )
        failure = self._replay(self._random_run(), "spot check")
        if failure is not None:
            return failure
        # Rows of a table are looked at one by one, where an assumption about the past cannot excuse any.
        looks_back = spec.assume and assumption_circuit(spec, spec.assume).is_clocked
        gaps = table_gaps(replace(spec, assume=None) if looks_back else spec, prove_zero)
        covered = "every input sequence" + (f" where {spec.assume.text}" if spec.assume else "")
        covered += ", don't-cares aside" if spec.marks_dont_cares else ""
        start = describe_start(self._circuit.state, self._circuit.initial)
        notes = (f"runs start from {start}",) if self._circuit.is_clocked else ()
        return replace(conclusions.success(outcome.method, covered, gaps), notes=notes)

    def _refutation(self, run: Run, outcome: SequenceOutcome) -> Verdict:
        failure = self._replay(run, outcome.method)
        if failure is None or not failure.cycles:
            raise faulty("a counterexample did not replay")
        notes = []
        if len(failure.cycles) > outcome.safe_cycles + 1:
            failure = replace(failure, bound=outcome.safe_cycles)
            notes.append(f"there was no time to rule out a shorter run, but {_describe_bound(outcome)}")
        if self._spec.table is not None and self._circuit.is_clocked:
            notes.append("a truth table must hold in every cycle; the rows of one run go under 'sequence'")
        return replace(failure, notes=(*failure.notes, *notes))

    @stage("replaying a run on the plain evaluator")
    def _replay(self, run: Run, method: str) -> Verdict | None:
        """The verdict on the first cycle that fails, if one does before the assumption is broken."""
        circuit, reference = self._circuit, self._spec.reference
        states = run.start[: len(circuit.next)], run.start[self._product.reference_registers]
        replay, outputs = Replay(circuit, self._spec, self._pairing, method, *states), []
        for cycle, bits in in_time(enumerate(run.inputs)):
            if not replay.admits(bits):
                break
            failure = replay.step(bits, f" in cycle {cycle}")
            outputs.append(circuit.outputs.gather(replay.outputs))
            if failure is not None:
                ours = free_starts(circuit, states[0])
                theirs = free_starts(reference.circuit, states[1]) if reference else {}
                return replace(
                    failure,
                    counterexample=None,
                    cycles=tuple(map(circuit.inputs.gather, run.inputs[: cycle + 1])),
                    cycle_outputs=tuple(outputs),
                    start=ours,
                    reference_start=theirs,
                    notes=describe_free_starts(ours, "the circuit")
                    + describe_free_starts(theirs, "the reference"),
                )
        return None

    def _random_run(self) -> Run:
        machine, rng = self._product.machine, random.Random(0)
        cycles = min(2 + _SPOT_CHECK_GATES // len(machine.logic.nodes), _MOST_SPOT_CHECK_CYCLES)
        start = start_with(machine.initial, rng.choices((0, 1), k=len(machine.initial)))
        return Run(start, [rng.choices((0, 1), k=self._circuit.inputs.width) for _ in range(cycles)])


def _describe_bound(outcome: SequenceOutcome) -> str:
    if not outcome.safe_cycles:
        return "even the first cycle is not settled"
    return f"no run of up to {counted(outcome.safe_cycles, 'cycle')} fails"
