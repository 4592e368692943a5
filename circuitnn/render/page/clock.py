"""What the page needs to follow a circuit over time: its checks, the prover's verdict, and its states."""

from dataclasses import replace
from typing import Any

import numpy as np

from circuitnn.language.checks.lets import spec_that_applies
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.errors import CircuitError
from circuitnn.prove.sequential.machine import has_state
from circuitnn.prove.trials.sequence import sequence_rows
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


def spans_cycles(circuit: Circuit) -> bool:
    """Whether it has state, or checks that look at more than one cycle."""
    spec = spec_that_applies(circuit)
    return circuit.is_clocked or bool(spec and (spec.sequence is not None or has_state(circuit, spec)))


def clock_check(circuit: Circuit) -> PageCheck:
    data: dict[str, Any] = {"initial": start_text(circuit.initial), "best": None}
    spec = spec_that_applies(circuit)
    if not (spec and spec.has_checks):
        return PageCheck(None, data)
    data |= {"best": "passed", "proof": _proof(circuit, spec)}
    if spec.sequence is not None:
        inputs, needs = map(bit_texts, sequence_rows(circuit, spec, spec.sequence, "name"))
        data["sequence"] = {"inputs": inputs, "needs": needs}
    if (rest := replace(spec, sequence=None)).has_checks:
        data["monitor"] = monitor_data(circuit, rest)
        # Without its assumption a table can only have more gaps, so this never claims too much.
        data["best"] = best_status(circuit, replace(rest, assume=None)) if data["monitor"] else "undecided"
    return PageCheck(if_self_contained(circuit.spec), data)


def _proof(circuit: Circuit, spec: Spec) -> dict[str, Any]:
    verdict = verify(circuit, circuit.spec or spec, timeout=SEARCH_SECONDS)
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
