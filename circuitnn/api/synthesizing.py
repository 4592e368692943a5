"""`synthesize`: the best circuit found for a circuit, a spec or a table."""

from dataclasses import replace

from circuitnn.api.loading import Source, resolve
from circuitnn.api.reading import circuit_of, collector_paused, files_of
from circuitnn.language.checks.lets import on_ports
from circuitnn.language.specs import looks_back
from circuitnn.model.circuit import Circuit, Reference, Spec
from circuitnn.model.errors import Undecided, counted
from circuitnn.model.progress import Progress, silent
from circuitnn.model.table import Table
from circuitnn.prove.coverage import proved_inputs
from circuitnn.prove.verification import DEFAULT_TIMEOUT, check_timeout, verify
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.pipeline import Synthesis, Tolerance, rules_of, synthesize_spec

# The time for checking the source against its own spec, when that can only lead to a warning.
_WARNING_CHECK_SECONDS = 2


def synthesize(
    source: Source,
    goal: str = "size",
    max_fanin: int | None = None,
    max_weight: int | None = None,
    *,
    tolerance: Tolerance | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress = silent,
) -> Circuit:
    """A circuit with the same ports and spec, proved to agree wherever the source cares.

    `goal` is `size`, `depth` or `weight`. The limits are hard. `tolerance`, such as 0.05 or `5%`, is the
    error in every weight and bias that each gate must survive. `timeout` is for the proof, in seconds.
    """
    rules = rules_of(goal, max_fanin, max_weight, tolerance)
    return synthesis_report(source, rules, timeout, progress).circuit


def synthesis_report(
    source: Source, rules: Rules, timeout: float = DEFAULT_TIMEOUT, progress: Progress = silent
) -> Synthesis:
    """`synthesize`, with the figures before and after, the proof, and whether the circuit is minimal."""
    check_timeout(timeout)
    thing = resolve(source)
    files = files_of(thing)
    if isinstance(thing, Table):
        thing = Spec.of_table(thing)
    with collector_paused():
        if isinstance(thing, Spec):
            result = synthesize_spec(thing, None, rules, timeout=timeout, progress=progress)
        else:
            result = _from_circuit(circuit_of(thing), rules, timeout, progress)
    return result._replace(circuit=replace(result.circuit, source=None, lines={}, files=files))


def _from_circuit(circuit: Circuit, rules: Rules, timeout: float, progress: Progress) -> Synthesis:
    """The result equals the circuit on every input, except those that its spec marks as don't-cares."""
    own, checked, core = circuit.spec, None, circuit.core
    spec = Spec(core.inputs, core.outputs, reference=Reference(core), source=circuit.source)
    # With state, what is a don't-care in one cycle may matter in a later one.
    is_timeless = own is not None and not circuit.is_clocked and not looks_back(own)
    has_dont_cares = own is not None and own.marks_dont_cares and is_timeless
    if own and own.has_checks:
        checked = verify(
            circuit, own, timeout=timeout if has_dont_cares else min(timeout, _WARNING_CHECK_SECONDS)
        )
    if has_dont_cares and checked is not None and checked.status == "undecided":
        # To go on without the don't-cares would make the result depend on the speed of the machine.
        raise Undecided(
            f"its own checks are not settled: {checked.message}", circuit.place(), "Raise --timeout."
        )
    if own and is_timeless:
        # An assertion may rule out the other value of a don't-care.
        is_free = has_dont_cares and not own.assertions
        spec = own if is_free and checked is not None and checked.status == "proved" else spec.assuming(own)
    result = synthesize_spec(spec, core, rules, timeout=timeout, progress=progress)
    verdict = result.verdict
    if circuit.is_clocked:
        # Another encoding of the state might do better, so nothing is claimed to be minimal.
        result = result._replace(circuit=circuit.with_core(result.circuit), minimal=False)
        verdict = replace(verdict, message="equal to the source on every input, in every state")
    elif spec is not own:
        verdict = replace(verdict, message=f"equal to the source on {proved_inputs(spec)}")
    if checked is not None and checked.status == "failed":
        verdict = replace(verdict, notes=(f"like the source, it fails its own checks: {checked.message}",))
    elif checked is not None and checked.status == "undecided":
        verdict = replace(
            verdict, notes=("whether it meets its own checks is not known: `verify` decides that",)
        )
    if own and not result.circuit.probes.sources and (kept := on_ports(own)) is not own:
        result = result._replace(circuit=replace(result.circuit, spec=kept))
        if lost := len(own.assertions) - len(kept.assertions):
            note = f"left out: {counted(lost, 'assertion')} on gates that the result does not have"
            verdict = replace(verdict, notes=(*verdict.notes, note))
    return result._replace(verdict=verdict)
