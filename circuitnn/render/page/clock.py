"""What the page needs to follow a circuit over time: its checks, the prover's verdict, and its states."""

from dataclasses import replace
from typing import Any

import numpy as np

from circuitnn.language.checks.lets import spec_that_applies
from circuitnn.learn.taught import taught_spec
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.prove.sequential.machine import has_state
from circuitnn.prove.trials.sequence import sequence_rows
from circuitnn.prove.verdict import Verdict
from circuitnn.prove.verification import verify
from circuitnn.render.clocked.state_diagram import state_dot
from circuitnn.render.clocked.state_graph import state_graph
from circuitnn.render.graphviz import run_dot
from circuitnn.render.page.check import (
    SEARCH_SECONDS,
    PageCheck,
    best_status,
    bit_texts,
    if_self_contained,
    proof_data,
)
from circuitnn.render.page.monitor import monitor_data, start_text

# The prover would speak of a reference, which the user never wrote.
_TAUGHT_MESSAGES = {
    "proved": "matches what was taught on every input sequence",
    "passed": "matches what was taught, with some outputs left out",
    "failed": "an output differs from what was taught",
}


def spans_cycles(circuit: Circuit) -> bool:
    """Whether it has state, or checks that look at more than one cycle."""
    spec = spec_that_applies(circuit)
    return circuit.is_clocked or bool(spec and (spec.sequence is not None or has_state(circuit, spec)))


def clock_check(circuit: Circuit) -> PageCheck:
    data: dict[str, Any] = {"initial": start_text(circuit.initial), "best": None}
    stated = spec_that_applies(circuit)
    own = stated if stated and stated.has_checks else None
    verdict = verify(circuit, circuit.spec or own, timeout=SEARCH_SECONDS) if own else None
    spec = own
    if (taught := taught_spec(circuit)) and not (own and own.gives_outputs):
        as_taught = verify(circuit, taught, timeout=SEARCH_SECONDS)
        if own is None or as_taught.status == "failed":
            spec = replace(own, reference=taught.reference) if own else taught
            verdict = replace(as_taught, message=_TAUGHT_MESSAGES.get(as_taught.status, as_taught.message))
    if spec is None or verdict is None:
        return PageCheck(None, data)
    data |= {"best": "passed", "proof": _proof(circuit, verdict)}
    if spec.sequence is not None:
        inputs, needs = map(bit_texts, sequence_rows(circuit, spec, spec.sequence, "name"))
        data["sequence"] = {"inputs": inputs, "needs": needs}
    if (rest := replace(spec, sequence=None)).has_checks:
        data["monitor"] = monitor_data(circuit, rest)
        # Without its assumption a table can only have more gaps, so this never claims too much.
        data["best"] = best_status(circuit, replace(rest, assume=None)) if data["monitor"] else "undecided"
    return PageCheck(if_self_contained(circuit.spec) if spec is own else None, data)


def _proof(circuit: Circuit, verdict: Verdict) -> dict[str, Any]:
    if not verdict.cycles:
        return proof_data(verdict)
    inputs = bit_texts(np.array([circuit.inputs.flatten(cycle) for cycle in verdict.cycles], np.uint8))
    starts = zip(circuit.state.names, circuit.initial, strict=True)
    start = start_text([verdict.start.get(name, bit or 0) for name, bit in starts])
    return {**proof_data(verdict), "run": {"start": start, "inputs": inputs}}


def state_diagram(circuit: Circuit) -> dict[str, Any]:
    """The drawing and each state's bits, or else the reason that there is none."""
    try:
        graph = state_graph(circuit)
    except CircuitError as error:
        return {"reason": error.cause}
    drawing = run_dot(state_dot(graph, bgcolor="transparent", pad=0.1), "svg").decode()
    return {
        "svg": drawing[drawing.index("<svg") :],
        "bits": [start_text(state.bits) for state in graph.states],
    }
