"""`synthesize`: the best circuit found for a circuit, a spec or a table."""

from dataclasses import replace

from circuitnn.api.loading import Source, resolve
from circuitnn.api.reading import circuit_of, collector_paused
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.progress import Progress, silent
from circuitnn.model.spec import Reference, Spec
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.prove.verification import DEFAULT_TIMEOUT, verify
from circuitnn.synthesis.pipeline import Synthesis, rules_of, synthesize_spec


def synthesize(
    source: Source,
    goal: str = "size",
    max_fanin: int | None = None,
    max_weight: int | None = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress = silent,
) -> Circuit:
    """A circuit with the same ports and spec, proved to agree wherever the source cares.

    `goal` is `size`, `depth` or `weight`. The limits are hard. `timeout` is for the proof, in seconds.
    """
    return synthesis_report(source, goal, max_fanin, max_weight, timeout=timeout, progress=progress).circuit


def synthesis_report(
    source: Source,
    goal: str = "size",
    max_fanin: int | None = None,
    max_weight: int | None = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress = silent,
) -> Synthesis:
    """`synthesize`, with the figures before and after, the proof, and whether the circuit is minimal."""
    rules = rules_of(goal, max_fanin, max_weight)
    thing = resolve(source)
    if isinstance(thing, Table):
        if not thing.outputs.width:
            hint = "Put a | column before the outputs, or name them with --outputs."
            raise CircuitError("the table does not say which columns are outputs", thing.place(), hint)
        thing = Spec(thing.inputs, thing.outputs, table=thing, source=thing.source)
    given = None if isinstance(thing, Spec) else circuit_of(thing)
    spec = thing if isinstance(thing, Spec) else _what_matters(given or circuit_of(thing), timeout)
    with collector_paused():
        return synthesize_spec(spec, given, rules, timeout=timeout, progress=progress)


def _what_matters(circuit: Circuit, timeout: float) -> Spec:
    """The circuit's own function, but for explicit don't-cares. Rows that a table leaves out still count."""
    own = circuit.spec
    if own and _marks_dont_cares(own) and verify(circuit, own, timeout=timeout).status == "proved":
        return own
    spec = Spec(circuit.inputs, circuit.outputs, reference=Reference(circuit), source=circuit.source)
    return replace(spec, assume=own.assume) if own else spec


def _marks_dont_cares(spec: Spec) -> bool:
    in_table = spec.table is not None and bool((spec.table.output_bits == DONT_CARE).any())
    return in_table or bool(spec.reference and spec.reference.circuit.dont_care)
