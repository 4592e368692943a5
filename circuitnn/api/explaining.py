"""`circuitnn.explain`"""

from collections.abc import Sequence
from dataclasses import replace

from circuitnn.api.loading import Source, resolve
from circuitnn.api.reading import check_reading, circuit_of, collector_paused, files_of
from circuitnn.explainer.explanation import Explanation, explain_netlist
from circuitnn.explainer.network_explanation import explain_network
from circuitnn.explainer.summary import needs_summary, summarised
from circuitnn.explainer.table_explanation import explain_rows, explain_table
from circuitnn.language.checks.lets import on_ports
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.tolerance import gate_robustness
from circuitnn.model.circuit import Circuit, Spec
from circuitnn.model.network import Network
from circuitnn.model.progress import Progress, silent
from circuitnn.model.reading import Reading
from circuitnn.model.table import Table
from circuitnn.prove.coverage import missing_rows
from circuitnn.prove.tabulation import truth_table

_MOST_PLA_INPUTS = 16


def explain(
    source: Source,
    input_levels: tuple[float, float] | None = None,
    read: str | None = None,
    activations: Sequence[str] | None = None,
    *,
    progress: Progress = silent,
    weights: Sequence[str] | None = None,
) -> Explanation:
    """What each neuron of a circuit or network computes, or whether one perceptron computes a table.

    The other arguments say how a network is read. If its exact function cannot be established, this
    raises Undecided.
    """
    reading = Reading.of(input_levels, read, activations, weights)
    check_reading(reading, [source])
    thing = resolve(source)
    with collector_paused():
        if isinstance(thing, Network) and not thing.is_recurrent:
            found = explain_network(thing, reading, progress)
        elif isinstance(thing, Table):
            found = _explain_table(thing, progress)
        else:
            found = _explain_circuit(circuit_of(thing, reading), progress)
    circuit = found.circuit.signed_like(thing.inputs, thing.outputs)
    return replace(found, circuit=replace(circuit, source=None, files=files_of(thing)))


def _explain_table(table: Table, progress: Progress) -> Explanation:
    found = explain_table(table, progress)
    # The gates give outputs for the rows that were left out, so the table stays as their check.
    spec = Spec.of_table(table) if missing_rows(table) else None
    return replace(found, circuit=replace(found.circuit, spec=spec))


def _explain_circuit(circuit: Circuit, progress: Progress) -> Explanation:
    # A PLA is a truth table, though it loads as its sum of products.
    if (circuit.source or "").lower().endswith(".pla") and circuit.inputs.width <= _MOST_PLA_INPUTS:
        found = explain_rows(truth_table(circuit), circuit, progress)
    else:
        netlist = Netlist.from_circuit(circuit.core)
        found = explain_netlist(netlist, circuit.core.outputs, circuit.name)
        if needs_summary(netlist):
            margins = {gate.name: float(gate_robustness(gate.perceptron).margin) for gate in circuit.gates}
            found = summarised(found, netlist, (), margins)
    kept = replace(
        circuit.with_core(found.circuit) if circuit.is_clocked else found.circuit,
        description=circuit.description,
        spec=circuit.spec and on_ports(circuit.spec),
        dont_care=circuit.dont_care,
    )
    return replace(found, circuit=kept)
