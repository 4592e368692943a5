"""A circuit against a spec, where either has state: the verdict on every input sequence."""

import random
from collections.abc import Sequence
from dataclasses import replace

from circuitnn.language.specs import assumption_circuit
from circuitnn.logic.literals import TRUE
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.deadline import in_time, stage
from circuitnn.model.errors import CircuitError, counted, listing
from circuitnn.model.ports import Match, describe_values
from circuitnn.model.progress import Progress
from circuitnn.prove.conclusions import Conclusions
from circuitnn.prove.coverage import table_gaps
from circuitnn.prove.pairing import pair
from circuitnn.prove.prover import prove_zero
from circuitnn.prove.replay import Replay
from circuitnn.prove.sequential.machine import Product
from circuitnn.prove.sequential.prover import Run, SequenceOutcome, prove_never
from circuitnn.prove.sequential.search import faulty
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
        ports = (circuit.inputs, circuit.outputs), (spec.inputs, spec.outputs)
        self._pairing = pair(*ports, match, circuit.place())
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
        return replace(conclusions.success(outcome.method, covered, gaps), notes=self._start_notes())

    def _refutation(self, run: Run, outcome: SequenceOutcome) -> Verdict:
        failure = self._replay(run, outcome.method)
        if failure is None or not failure.cycles:
            raise faulty("a counterexample did not replay")
        notes = []
        if len(failure.cycles) > outcome.safe_cycles + 1:
            notes.append(f"time ran out in the search for a shorter run; {_describe_bound(outcome)}")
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
                ours = _free_starts(circuit, states[0])
                theirs = _free_starts(reference.circuit, states[1]) if reference else {}
                sides = ("the circuit", ours), ("the reference", theirs)
                return replace(
                    failure,
                    counterexample=None,
                    cycles=tuple(map(circuit.inputs.gather, run.inputs[: cycle + 1])),
                    cycle_outputs=tuple(outputs),
                    start=ours,
                    reference_start=theirs,
                    notes=tuple(
                        f"state with a free start, in {side}, began at {describe_values(values)}"
                        for side, values in sides
                        if values
                    ),
                )
        return None

    def _random_run(self) -> Run:
        machine, rng = self._product.machine, random.Random(0)
        cycles = min(2 + _SPOT_CHECK_GATES // len(machine.logic.nodes), _MOST_SPOT_CHECK_CYCLES)
        start = [rng.getrandbits(1) if bit is None else bit for bit in machine.initial]
        return Run(start, [rng.choices((0, 1), k=self._circuit.inputs.width) for _ in range(cycles)])

    def _start_notes(self) -> tuple[str, ...]:
        circuit = self._circuit
        if not circuit.is_clocked:
            return ()
        free = _free_starts(circuit, [0] * len(circuit.next))
        values = circuit.state.gather([bit or 0 for bit in circuit.initial])
        given = {
            port.name: values[port.name]
            for port in circuit.state
            if any(circuit.initial[at] is not None for at in port.positions)
        }
        parts = (
            [describe_values(given, 6) if any(given.values()) or free else "all state at 0"] if given else []
        )
        parts += [f"any value of {listing(free)}"] if free else []
        return (f"runs start from {', and from '.join(parts)}",)


def _describe_bound(outcome: SequenceOutcome) -> str:
    if not outcome.safe_cycles:
        return "even the first cycle is not settled"
    return f"no run of up to {counted(outcome.safe_cycles, 'cycle')} fails"


def _free_starts(circuit: Circuit, state: Sequence[int]) -> dict[str, int]:
    bits = zip(circuit.state.names, circuit.initial, state, strict=True)
    return {name: value for name, start, value in bits if start is None}
