"""Explains a network: through its gates if all its neurons are gates, else through its truth table."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from circuitnn.explainer.exact_circuit import check_enumerable, network_gates
from circuitnn.explainer.explanation import Explanation, Subject, explain_netlist
from circuitnn.explainer.fitting import fit_gates
from circuitnn.explainer.summary import needs_summary, summarised
from circuitnn.model.activations import Activation
from circuitnn.model.network import Layer, Network
from circuitnn.model.progress import Progress
from circuitnn.model.reading import Reading
from circuitnn.neural.enumeration import LayerActivity, can_enumerate, tabulate
from circuitnn.neural.exact_gates import ExactGates
from circuitnn.neural.recognition import NotAGate

# A neuron acts as a gate if its values when off, and when on, vary by at most this share of the step between.
_MOST_SPREAD = 0.1
# Exact float32 weights read badly. Running every input finds short ones, if there are few enough inputs.
_LARGEST_READABLE = 1 << 16


def explain_network(network: Network, reading: Reading, progress: Progress) -> Explanation:
    network, reading = reading.completed(network), reading.resolved(network)
    try:
        netlist, fragility, margins = network_gates(network, reading, progress)
    except NotAGate as reason:
        check_enumerable(network, reason)
        found = _by_running(network, reading, progress)
    else:
        found = explain_netlist(netlist, reading.outputs(network), network.name)
        found = replace(found, fragile=fragility.neurons)
        weights = (weight for gate in found.circuit.gates for weight in gate.perceptron.weights)
        is_unreadable = max(map(abs, weights), default=0) > _LARGEST_READABLE
        if is_unreadable and not fragility.neurons and can_enumerate(network) and _is_trained(network):
            found = _by_running(network, reading, progress)
        elif needs_summary(netlist):
            labels = [layer.labels for layer in network.layers]
            found = summarised(found, netlist, labels, margins or _margins(network, reading))
    return replace(found, reading=reading.describe(network))


def _margins(network: Network, reading: Reading) -> Mapping[str, float]:
    return ExactGates(network, reading).margins if network.is_hard else {}


def _is_trained(network: Network) -> bool:
    return any((layer.weights.data % 1).any() for layer in network.layers)


def _by_running(network: Network, reading: Reading, progress: Progress) -> Explanation:
    tables, outputs = tabulate(network, reading, progress), reading.outputs(network)
    netlist, neurons, from_table = fit_gates(network, reading, tables)
    subjects = [
        Subject(*subject)
        for layer, signals, activity in zip(network.layers, neurons, tables.layers, strict=False)
        for subject in zip(
            layer.labels, signals, activity.tables, _why_not_gates(layer, activity), strict=True
        )
    ]
    for name, driver, table in zip(outputs.names, netlist.drivers, tables.outputs, strict=True):
        subjects.append(Subject(name, None if name in from_table else driver, table))
    return explain_netlist(netlist, outputs, network.name, subjects, from_table)


def _why_not_gates(layer: Layer, activity: LayerActivity) -> Iterator[str | None]:
    """Why each neuron is not a gate, if it is not."""
    for off_low, off_high, on_low, on_high in zip(*activity.off, *activity.on, strict=True):
        low, high = min(off_low, on_low), max(off_high, on_high)
        spread = np.max([off_high - off_low, on_high - on_low])
        if layer.activation == Activation.RELU:
            counts = spread > _MOST_SPREAD * high
            yield f"a ReLU that counts, from {on_low:.3g} to {on_high:.3g}" if counts else None
        elif layer.activation.levels is None:
            yield f"{layer.activation}, from {low:.3g} to {high:.3g}" if spread > 0 else None
        else:
            # The value that is nearest to the middle of the curve.
            off, on = layer.activation.levels
            middle, step = (off + on) / 2, on - off
            nearest = min(off_high, on_low, key=lambda value: abs(value - middle))
            is_soft = abs(nearest - middle) < step * (0.5 - _MOST_SPREAD) and low != high
            yield f"an unsaturated {layer.activation}, which gives {nearest:.3g}" if is_soft else None
